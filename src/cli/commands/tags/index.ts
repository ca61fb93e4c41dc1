import { defineGroup } from '../../command.js';

export default defineGroup([
  { usage: 'sample', summary: 'Draw trials at random for a second reading', load: () => import('./sample.js') },
  { usage: 'disputes', summary: 'List the trials on which reviewers differ', load: () => import('./disputes.js') },
  { usage: 'agreement', summary: 'Measure how far reviewers agree', load: () => import('./agreement.js') },
]);
