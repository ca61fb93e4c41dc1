import { defineGroup } from '../../command.js';

export default defineGroup([
  { usage: 'export [file]', summary: 'Write the tags as a spreadsheet', load: () => import('./export.js') },
  { usage: 'import <file>', summary: "Record a spreadsheet's new and edited tags", load: () => import('./import.js') },
  { usage: 'sample', summary: 'Draw trials at random for a second reading', load: () => import('./sample.js') },
  { usage: 'disputes', summary: 'List the trials on which reviewers differ', load: () => import('./disputes.js') },
  { usage: 'agreement', summary: 'Measure how far reviewers agree', load: () => import('./agreement.js') },
]);
