// A synthetic benchmark in the table format: one task, whose submissions are one-line shell scripts.
import path from 'node:path';
import { ingest, initAudit, openAudit } from '../../src/index.js';
import { temporaryFolder, writeFiles } from './files.js';

export const INSTRUCTION = 'Write greet.sh, which prints a greeting\n  for the name that it is given.\n';
export const CHECK = 'test "$(bash greet.sh Ada)" = "Hello, Ada"\n';

export const taskFiles = {
  'tasks/greet/evaluator.toml': 'version = 1\ncommand = "bash check.sh"\nsubmission_file = "greet.sh"\n',
  'tasks/greet/instruction.md': INSTRUCTION,
  'tasks/greet/repo/greet.sh': 'exit 1\n',
  'tasks/greet/hidden/check.sh': CHECK,
  'tasks/greet/reference.sh': 'echo "Hello, $1"\n',
};

/** A new audit of one source. The caller closes it. */
export async function auditOf(source: string, options = {}, workspace = temporaryFolder()) {
  initAudit(workspace);
  const audit = await openAudit({ workspace });
  try {
    return { audit, workspace, report: await ingest(audit, [source], options) };
  } catch (error) {
    audit.close();
    throw error;
  }
}

/** An audit of failures named `t1`, `t2` and so on, with its archive inside its workspace. */
export function auditOfFailures(size: number, files = {}) {
  const workspace = temporaryFolder();
  const ids = Array.from({ length: size }, (_item, index) => `t${index + 1}`);
  const archive = writeFiles(path.join(workspace, 'archives/run'), {
    ...taskFiles,
    ...Object.fromEntries(ids.map((id) => [`work/${id}.sh`, `echo "Hi, $1" # ${id}\n`])),
    'results.csv': `trial,task,system,outcome,submission\n${ids.map((id) => `${id},greet,wren-1,fail,work/${id}.sh\n`).join('')}`,
    ...files,
  });
  return auditOf(archive, {}, workspace);
}
