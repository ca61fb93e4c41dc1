import type { CommandEntry } from '../command.js';

export const commands: readonly CommandEntry[] = [
  { usage: 'init [name]', summary: 'Make a workspace and an audit', load: () => import('./init.js') },
  { usage: 'ingest [paths..]', summary: 'Read archives of trials', load: () => import('./ingest.js') },
  { usage: 'status', summary: 'Say where the audit stands and what to do next', load: () => import('./status.js') },
  { usage: 'queue', summary: 'List the failures, unreviewed first', load: () => import('./queue.js') },
  { usage: 'show <trial>', summary: 'Show a trial with its evidence', load: () => import('./show.js') },
  { usage: 'tag [trials..]', summary: 'Record a judgement', load: () => import('./tag.js') },
  { usage: 'finding', summary: 'Work on findings and their corrections', load: () => import('./finding/index.js') },
  { usage: 'rerun', summary: 'Run controls, corrected runs and replays', load: () => import('./rerun.js') },
  { usage: 'score', summary: 'Print the score table', load: () => import('./score.js') },
  { usage: 'demo [dir]', summary: 'Run the example audit in a copy', load: () => import('./demo.js') },
  { usage: 'doctor', summary: 'Say what this machine can execute', load: () => import('./doctor.js') },
];
