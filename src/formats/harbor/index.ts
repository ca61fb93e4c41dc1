import type { Format } from '../format.js';
import { empties, readControl, references } from './controls.js';
import { fold, unfold } from './folding.js';
import { grader } from './grader.js';
import { detect } from './job-folders.js';
import { regrader } from './regrader.js';
import { readTasks } from './tasks.js';
import { testList } from './test-list.js';
import { skimTrajectory, trajectorySteps } from './trajectory.js';
import { readTests, readTrials } from './trials.js';

/** Jobs and tasks of Harbor and of its fork Pier, DeepSWE's among them. */
export const harbor: Format = {
  name: 'harbor',
  detect,
  readTasks,
  readTrials,
  readTests,
  trajectorySteps,
  skimTrajectory,
  unfold,
  fold,
  testList,
  grader,
  regrader,
  references,
  empties,
  readControl,
};
