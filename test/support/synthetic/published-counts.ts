// A synthetic audit with the counts of the published DeepSWE v1.1 audit, whose own tags and patches are not public.
import fs from 'node:fs';
import path from 'node:path';
import { ingest, initAudit, openAudit, recordTags } from '../../../src/index.js';
import { patchOf, runVerifier, writeFinding, writeTask, writeTrial } from './benchmark.js';

export const systems = [
  { model: 'synthetic-a', scored: 444, passes: 327, defects: 21, ambiguities: 29 },
  { model: 'synthetic-b', scored: 450, passes: 327, defects: 19, ambiguities: 45 },
  { model: 'synthetic-c', scored: 436, passes: 304, defects: 27, ambiguities: 24 },
];
const TASKS = 113;
const ATTEMPTS = 4;

// Ten tasks have only a defect, six both, and 21 only an ambiguity.
const hasDefect = (task: number) => task < 16;
const hasAmbiguity = (task: number) => task >= 10 && task < 37;

export const solutions = {
  pass: { sum: 'a + b', message: 'invalid input', unit: '5000' },
  defect: { sum: 'a + b', message: 'not a number', unit: '5000' },
  ambiguity: { sum: 'a + b', message: 'invalid input', unit: '5' },
  none: { sum: 'a - b', message: 'invalid input', unit: '5000' },
};

export function work({ sum, message, unit }, comment: string) {
  const lines = [
    `// ${comment}`,
    `export const add = (a, b) => ${sum};`,
    `export const warning = '${message}';`,
    `export const wait = ${unit};`,
  ];
  return { 'src/lib.mjs': `${lines.join('\n')}\n` };
}

export function taskOf(index: number) {
  return {
    id: `task-${String(index + 1).padStart(3, '0')}`,
    instruction: 'This task is synthetic. Export `add`, a `warning` for bad input, and a `wait` of five seconds.\n',
    repo: { 'src/lib.mjs': 'export {};\n' },
    hidden: {
      'test/lib.test.mjs': `import assert from 'node:assert/strict';
import * as lib from '../src/lib.mjs';

test('adds', () => assert.equal(lib.add(2, 3), 5));
test('warns', () => assert.match(lib.warning, /invalid/));
test('waits', () => assert.equal(lib.wait, 5000));
`,
    },
    f2p: ['adds', 'warns', 'waits'],
    reference: work(solutions.pass, 'reference'),
  };
}

export function writeWordingFinding(corrections: string, task): void {
  const steps = [{ kind: 'replace', file: 'hidden/test/lib.test.mjs', old: '/invalid/', new: '/\\S/' }];
  const silent = { 'must-fail/silent.patch': patchOf(task.repo, work({ ...solutions.pass, message: '' }, 'silent')) };
  writeFinding(corrections, task.id, 'wording', { title: 'The warning must say "invalid"', steps }, silent);
}

/** The tasks differ only in name, so one real run of each kind of solution gives every archived result. */
export function resultsOfSolutions(tasks: string) {
  const { id, repo } = taskOf(0);
  const run = (solution) => runVerifier(path.join(tasks, id), patchOf(repo, work(solution, '')));
  return Object.fromEntries(Object.entries(solutions).map(([kind, solution]) => [kind, run(solution)]));
}

/** What each attempt of a system did, by task. */
function attemptsOf(system, offset: number): string[][] {
  const attempts = Array.from({ length: TASKS }, () => []);
  const deal = (kind: string, total: number, fits = (_task: number) => true) => {
    for (let task = offset, left = total; left > 0; task = (task + 5) % TASKS) {
      if (!fits(task) || attempts[task].length === ATTEMPTS) continue;
      attempts[task].push(kind);
      left--;
    }
  };
  deal('defect', system.defects, hasDefect);
  deal('ambiguity', system.ambiguities, hasAmbiguity);
  deal('excluded', TASKS * ATTEMPTS - system.scored, (task) => task > 90);
  deal('none', system.scored - system.passes - system.defects - system.ambiguities, (task) => task % 3 === 0);
  deal('pass', system.passes);
  return attempts;
}

/** Writes the archive, findings and tags into a new workspace, and ingests them. Every submission is distinct. */
export async function writePublishedCounts(workspace: string): Promise<void> {
  const { paths } = initAudit(workspace);
  fs.writeFileSync(paths.settings, 'version = 1\ntitle = "A synthetic audit"\n\n[policy]\nmodel_tags = true\n');
  const [tasks, jobs] = ['tasks', 'jobs'].map((name) => path.join(workspace, 'archives', name));
  const specs = Array.from({ length: TASKS }, (_unused, index) => taskOf(index));
  for (const [index, task] of specs.entries()) {
    writeTask(tasks, task);
    const unit = {
      title: 'The unit of the wait is not given',
      kind: 'ambiguity',
      clarification: '`wait` is in milliseconds.',
    };
    if (hasDefect(index)) writeWordingFinding(paths.corrections, task);
    if (hasAmbiguity(index)) writeFinding(paths.corrections, task.id, 'unit', unit);
  }

  const results = resultsOfSolutions(tasks);
  const tags = [];
  for (const [offset, system] of systems.entries()) {
    for (const [index, kinds] of attemptsOf(system, offset).entries()) {
      for (const [attempt, kind] of kinds.entries()) {
        const name = `${specs[index].id}__${system.model.at(-1)}${attempt + 1}`;
        const trial = {
          name,
          model: system.model,
          work: solutions[kind] ? work(solutions[kind], name) : null,
          verifier: results[kind] ?? null,
        };
        writeTrial(path.join(jobs, system.model), tasks, specs[index], trial);
        const finding = { defect: 'wording', ambiguity: 'unit' }[kind];
        if (kind !== 'pass' && kind !== 'excluded') tags.push({ trial: name, tag: kind, finding });
      }
    }
  }
  const audit = await openAudit({ workspace });
  await ingest(audit, [jobs], { tasks });
  recordTags(audit, tags, { reviewer: 'generator', reviewerKind: 'model' });
  audit.close();
}
