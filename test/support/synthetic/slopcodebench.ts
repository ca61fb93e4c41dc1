// Synthetic SlopCodeBench problems and runs. Checkpoint N of every problem adds a command that multiplies by N.
// A run's results are worked out from its faults rather than executed, and replays confirm them.
import path from 'node:path';
import { stringify } from 'yaml';
import { writeFiles } from '../files.js';

/**
 * `wording` is right work that the first checkpoint's error test refuses. `core-N` and `functionality-N` are real
 * mistakes in checkpoint N's command.
 */
export type Fault = 'wording' | `core-${number}` | `functionality-${number}`;

export interface ProblemSpec {
  name: string;
  checkpoints: number;
  /** The first and last checkpoint whose snapshot has each fault. With no last, it stays. */
  faults?: Partial<Record<Fault, [number, number?]>>;
  /** How many checkpoints were run: all by default. With 0 the problem has no folder in the run. */
  ran?: number;
  /** Checkpoints that leave out the earlier tests. */
  withoutPriorTests?: number[];
}

/** Strict 4, isolated 12 and core 14 of 17. Loosening the wording of `ledger` repairs its last four checkpoints. */
export const seventeenCheckpoints: ProblemSpec[] = [
  { name: 'ledger', checkpoints: 5, faults: { wording: [2] } },
  { name: 'router', checkpoints: 6, faults: { 'core-4': [4] } },
  { name: 'tagger', checkpoints: 6, faults: { 'functionality-1': [1], 'functionality-3': [3] }, ran: 4 },
];

/** Problems that have this many checkpoints in all, of which `strict` pass. The full benchmark is 196 in 36. */
export function problemsOfSize(
  checkpoints: number,
  strict: number,
  problems = Math.ceil(checkpoints / 5.5),
): ProblemSpec[] {
  const share = (total: number, index: number) => Math.floor(total / problems) + (index < total % problems ? 1 : 0);
  return Array.from({ length: problems }, (_item, index) => {
    const firstFailure = share(strict, index) + 1;
    return {
      name: `problem_${String(index + 1).padStart(2, '0')}`,
      checkpoints: share(checkpoints, index),
      faults: { [`core-${firstFailure}`]: [firstFailure] },
    };
  });
}

export const WORDING_TEST = 'test_checkpoint_1.py::test_refuses_text';

/** The fields of a `finding.toml` that accepts any message. */
export const wordingFinding = {
  title: 'The error must contain a word that the specification never asks for',
  steps: [
    {
      kind: 'replace',
      file: 'verifier/tests/test_checkpoint_1.py',
      old: 'assert "invalid" in result.stderr',
      new: 'assert result.stderr.strip()',
    },
  ],
};

const upTo = (n: number): number[] => Array.from({ length: n }, (_item, index) => index + 1);

const CONFTEST = `import shlex
import subprocess

import pytest


def pytest_addoption(parser):
    parser.addoption("--entrypoint", required=True)
    parser.addoption("--checkpoint", required=True)


@pytest.fixture
def run(request):
    command = shlex.split(request.config.getoption("--entrypoint"))
    return lambda *arguments: subprocess.run([*command, *arguments], capture_output=True, text=True)
`;

const ERROR_TEST = `

@pytest.mark.error
def test_refuses_text(run):
    result = run("times1", "many")
    assert result.returncode == 3
    assert "invalid" in result.stderr
`;

function testFile(n: number): string {
  return `import pytest


def test_multiplies(run):
    assert run("times${n}", "7").stdout == "${7 * n}\\n"


@pytest.mark.functionality
def test_keeps_the_sign(run):
    assert run("times${n}", "-2").stdout == "${-2 * n}\\n"
${n === 1 ? ERROR_TEST : ''}`;
}

/** The `main.py` of checkpoint `n`. */
export function solution(n: number, faults: readonly Fault[] = []): string {
  const command = (k: number): string => {
    const positive = `x * ${k}${faults.includes(`core-${k}`) ? ' + 1' : ''}`;
    const negative = `${faults.includes(`functionality-${k}`) ? '-' : ''}x * ${k}`;
    return `    "times${k}": lambda x: ${positive} if x >= 0 else ${negative},\n`;
  };
  return `import sys

commands = {
${upTo(n).map(command).join('')}}

try:
    number = int(sys.argv[2])
except ValueError:
    print("${faults.includes('wording') ? 'not a number' : 'invalid number'}", file=sys.stderr)
    sys.exit(3)
print(commands[sys.argv[1]](number))
`;
}

function configOf({ name, checkpoints, withoutPriorTests = [] }: ProblemSpec): object {
  const entries = upTo(checkpoints).map((n) => [
    `checkpoint_${n}`,
    { version: 1, order: n, include_prior_tests: !withoutPriorTests.includes(n) },
  ]);
  return {
    name,
    version: 1,
    entry_file: 'main',
    timeout: 60,
    category: 'synthetic',
    checkpoints: Object.fromEntries(entries),
  };
}

export function writeProblems(folder: string, problems: readonly ProblemSpec[]): string {
  for (const problem of problems) {
    const root = path.join(folder, problem.name);
    writeFiles(root, { 'config.yaml': stringify(configOf(problem)), 'tests/conftest.py': CONFTEST });
    for (const n of upTo(problem.checkpoints)) {
      const refusal = n === 1 ? ' Given text, it explains on standard error and exits with 3.' : '';
      writeFiles(root, {
        [`checkpoint_${n}.md`]: `# Synthetic checkpoint ${n}\n\n\`main.py times${n} X\` prints X times ${n}.${refusal}\n`,
        [`tests/test_checkpoint_${n}.py`]: testFile(n),
        [`solutions/checkpoint_${n}/main.py`]: solution(n),
      });
    }
  }
  return folder;
}

/** Each test of checkpoint `n`, with the message that it fails with. */
function resultsOf(problem: ProblemSpec, n: number, faults: readonly Fault[]) {
  return (problem.withoutPriorTests?.includes(n) ? [n] : upTo(n)).flatMap((k) => {
    const tests: [string, string, Fault, string][] = [
      ['test_multiplies', 'Core', `core-${k}`, `assert '${7 * k + 1}\\n' == '${7 * k}\\n'`],
      ['test_keeps_the_sign', 'Functionality', `functionality-${k}`, `assert '${2 * k}\\n' == '${-2 * k}\\n'`],
    ];
    if (k === 1) tests.push(['test_refuses_text', 'Error', 'wording', "assert 'invalid' in 'not a number\\n'"]);
    return tests.map(([name, group, fault, message]) => ({
      name,
      origin: `checkpoint_${k}`,
      group: k === n ? group : 'Regression',
      failure: faults.includes(fault) ? `AssertionError: ${message}` : undefined,
    }));
  });
}

/** Writes one checkpoint's folder, and returns its row of the run's summary. */
function writeCheckpoint(folder: string, problem: ProblemSpec, n: number) {
  const faults = Object.entries(problem.faults ?? {})
    .filter(([, [first, last = n]]) => first <= n && n <= last)
    .map(([fault]) => fault as Fault);
  const results = resultsOf(problem, n, faults);
  const [tests, pass_counts, total_counts] = [{}, {}, {}];
  for (const { name, origin, group, failure } of results) {
    tests[`${origin}-${group}`] ??= { passed: [], failed: [], skipped: [] };
    tests[`${origin}-${group}`][failure ? 'failed' : 'passed'].push(name);
    pass_counts[group] = (pass_counts[group] ?? 0) + (failure ? 0 : 1);
    total_counts[group] = (total_counts[group] ?? 0) + 1;
  }
  const reported = results.map(({ name, origin, failure }) => ({
    nodeid: `.evaluation_tests/test_${origin}.py::${name}`,
    outcome: failure ? 'failed' : 'passed',
    call: failure ? { crash: { message: failure } } : {},
  }));
  // The masses are 12n and 24, so erosion is n / (n + 2).
  const symbols = [
    { name: 'main', type: 'function', complexity: 12, sloc: n * n },
    { name: 'parse', type: 'method', complexity: 8, sloc: 9 },
    { name: 'Parser', type: 'class', complexity: 20, sloc: 30 },
  ];
  const evaluation = { schema_version: 1, problem_version: 1, checkpoint_version: 1, tests, pass_counts, total_counts };
  writeFiles(folder, {
    'snapshot/main.py': solution(n, faults),
    'evaluation.json': JSON.stringify({ problem_name: problem.name, ...evaluation, infrastructure_failure: false }),
    'evaluation/report.json': JSON.stringify({ tests: reported }),
    'evaluation/stdout.txt': reported.map(({ nodeid, outcome }) => `${nodeid} ${outcome.toUpperCase()}\n`).join(''),
    'inference_result.json': JSON.stringify({ had_error: false, usage: { cost: n / 2, steps: 10 * n } }),
    'quality_analysis/symbols.jsonl': symbols.map((symbol) => `${JSON.stringify(symbol)}\n`).join(''),
  });
  const rate = (own: typeof results) => own.filter(({ failure }) => !failure).length / own.length;
  return {
    problem: problem.name,
    checkpoint: `checkpoint_${n}`,
    strict_pass_rate: rate(results),
    isolated_pass_rate: rate(results.filter(({ group }) => group !== 'Regression')),
    core_pass_rate: rate(results.filter(({ group }) => group === 'Core')),
    'mass.high_cc_pct': n / (n + 2),
    verbosity: n / 20,
    scb_check_version: '0.1.3',
  };
}

export function writeRun(
  folder: string,
  problems: readonly ProblemSpec[],
  { model = 'heron-2', version = 'v1.0' } = {},
): string {
  const rows = problems.flatMap((problem) => {
    const { name, checkpoints, ran = checkpoints } = problem;
    if (ran === 0) return [];
    const states = upTo(checkpoints).map((n) => [`checkpoint_${n}`, n <= ran ? 'ran' : 'skipped']);
    writeFiles(path.join(folder, name), {
      'problem.yaml': stringify(configOf(problem)),
      'run_info.yaml': stringify({ summary: { checkpoints: Object.fromEntries(states) } }),
      'infer.log': 'Stands for a log that can hold secrets.\n',
    });
    return upTo(ran).map((n) => writeCheckpoint(path.join(folder, name, `checkpoint_${n}`), problem, n));
  });
  const solved = (key: string) => rows.filter((row) => row[key] === 1).length;
  const config = { model: { name: model }, agent: { type: 'toy-agent' }, problems: problems.map(({ name }) => name) };
  return writeFiles(folder, {
    'config.yaml': stringify(config),
    'problem_catalog.json': JSON.stringify({ version }),
    'checkpoint_results.jsonl': rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
    'result.json': JSON.stringify({
      num_checkpoints: rows.length,
      expected_checkpoints: problems.reduce((sum, { checkpoints }) => sum + checkpoints, 0),
      checkpoints_solved: solved('strict_pass_rate'),
      checkpoints_iso_solved: solved('isolated_pass_rate'),
      checkpoints_core_solved: solved('core_pass_rate'),
    }),
  });
}

/** Writes `run/` and `problems/` below a folder. */
export function writeSlopCodeBench(
  folder: string,
  problems: readonly ProblemSpec[] = seventeenCheckpoints,
  run: Parameters<typeof writeRun>[2] = {},
): { archive: string; tasks: string } {
  return {
    archive: writeRun(path.join(folder, 'run'), problems, run),
    tasks: writeProblems(path.join(folder, 'problems'), problems),
  };
}
