import path from 'node:path';
import type { RunSpec } from '../../audit/run.js';
import type { Task } from '../../audit/task.js';
import { readInside } from '../../support/disk.js';
import { IGNORE_FILES } from '../../support/dockerignore.js';
import { UserError } from '../../support/errors.js';
import { objectAt } from '../../support/json.js';
import { shellQuote } from '../../support/text.js';
import type { RunRequest, SandboxGrader } from '../format.js';
import { changedExistingFiles } from '../shared/hidden-patch.js';
import { LAYOUT } from './artifacts.js';
import { copiesOf, shapesTests } from './dockerfile.js';
import { HIDDEN_PATCH } from './folding.js';
import { isIgnoreFile } from './harborignore.js';
import type { JobSettings } from './job-settings.js';
import { readResult } from './run-result.js';
import { seriesOf } from './several-runs.js';
import { layoutOf, type TaskLayout } from './task-layout.js';
import { type VerifierConfig, verifierConfigsOf } from './verifier-config.js';
import { COMPOSE } from './verifier-image.js';
import { planVerifier, readsOwnOutput } from './verifier-run.js';

const OUTPUT = '/logs/verifier';
const ROOT = '"$RESCORE_ROOT"';

export function grader(task: Task): SandboxGrader {
  const layout = layoutOf(task);
  const [config] = layout.configs;
  const takesSeveralRuns = ({ submission }: RunRequest): boolean =>
    !!config.step || (config.separate && submission.kind === 'tree' && !submission.files.has(LAYOUT));
  return {
    environment: layout.environment(),
    baseFilesRun: baseFilesRun(task),
    revision: () => revisionOf(layout),
    readResult,
    shellCommand: config.separate && !config.step ? (places) => shellCommand(places, config) : undefined,
    planRun(request) {
      if (takesSeveralRuns(request)) throw new UserError(`This submission to ${task.id} takes more than one run.`);
      return planVerifier(layout, verifierConfigsOf(layout.toml, jobOf(request))[0], request);
    },
    planSeries(request) {
      if (!takesSeveralRuns(request)) return undefined;
      const job = jobOf(request);
      return seriesOf(layout, verifierConfigsOf(layout.toml, job), job, request);
    },
  };
}

function jobOf({ task, jobSettings }: RunRequest): JobSettings {
  const job = (jobSettings ?? {}) as JobSettings;
  if (!job.unsupported) return job;
  throw new UserError(`A job of ${task.id} set ${job.unsupported.join(' and ')}, which a rerun cannot follow.`);
}

/** 2 for a task whose runs earlier releases set up otherwise than Harbor does. */
function revisionOf(layout: TaskLayout): number | undefined {
  const [config] = layout.configs;
  const [own, tests] = [layout.imageOf(config), layout.tests()];
  const names = [...tests.keys()].map((name) => name.slice('tests/'.length)).filter((name) => name !== 'Dockerfile');
  const testsDiffer = own
    ? !own.dockerfile ||
      shapesTests(own.dockerfile) ||
      !names.every(copiesOf(own.dockerfile)) ||
      names.some((name) => IGNORE_FILES.includes(name))
    : names.some(isIgnoreFile);
  const solutionDiffers =
    !config.separate &&
    (config.hooks.length > 0 || Object.keys(objectAt(layout.toml, 'solution', 'env') ?? {}).length > 0);
  const hasServices = layout.read((own?.folder ?? 'environment/') + COMPOSE);
  return testsDiffer || solutionDiffers || hasServices || readsOwnOutput(tests) ? 2 : undefined;
}

function shellCommand(
  { image, task, submission }: { image: string; task: string; submission: string },
  config: VerifierConfig,
): string {
  const mount = (from: string, to: string): string => `-v "$PWD"/${shellQuote(`${from}:${to}:ro`)}`;
  return [
    `docker run --rm${config.network ? '' : ' --network none'}`,
    mount(`${task}/tests`, '/tests'),
    mount(submission, config.patchPath),
    `-- ${shellQuote(image)} bash -c 'mkdir -p ${OUTPUT}; bash /tests/test.sh; cat ${OUTPUT}/reward.*'`,
  ].join(' \\\n  ');
}

function baseFilesRun(task: Task): RunSpec | undefined {
  const patch = readInside(task.path, `tests/${HIDDEN_PATCH}`);
  const paths = patch ? changedExistingFiles(patch, path.join(task.path, 'tests', HIDDEN_PATCH)) : [];
  if (paths.length === 0) return undefined;
  // The verifier resets these files to HEAD before it applies the hidden tests.
  const script = `for file in ${paths.map(shellQuote).join(' ')}; do
  copy=${ROOT}${OUTPUT}/"$file"
  mkdir -p "\${copy%/*}"
  git -c safe.directory='*' show "HEAD:$file" > "$copy" || cat "./$file" > "$copy" || rm -f "$copy"
done`;
  return { files: new Map(), script, outputFolder: OUTPUT, env: {}, network: false, timeoutSeconds: 120 };
}
