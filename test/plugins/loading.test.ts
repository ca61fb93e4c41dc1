import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ruleConformance } from '../../src/conformance/index.js';
import { loadPlugins, UserError } from '../../src/index.js';
import { guardedFormat, guardedLint } from '../../src/plugins/guards.js';
import { loadedPlugins } from '../../src/plugins/loaded.js';
import { packageRoot } from '../../src/support/package-root.js';
import { MAIN, rescore } from '../support/cli.js';
import { editFile, temporaryFolder, writeFiles } from '../support/files.js';

const EXAMPLE = path.join(packageRoot, 'archives/example');
const rule = (name: string, check = '() => undefined') =>
  `{ name: '${name}', leans: 'none', outcomes: ['fail'], check: ${check} }`;

describe('a plug-in that cannot be used', () => {
  const executor = "{ name: 'process', check() {}, identify() {}, prepare() {} }";
  const cases: [string, string | undefined, RegExp][] = [
    ['is missing', undefined, /no plug-in at .*mine\.mjs/],
    ['does not parse', 'export default {', /mine\.mjs could not be loaded: /],
    ['throws', 'throw new Error("no licence");', /could not be loaded: no licence/],
    ['imports what is missing', 'import "./gone.mjs";', /could not be loaded: .*gone\.mjs/],
    ['has no default export', 'export const rules = [];', /default export must be an object/],
    ['is empty', 'export default { rules: [] };', /has none of formats, rules, lints, executors/],
    ['misspells a key', `export default { rule: [${rule('a')}] };`, /unknown key "rule".*"rules"/],
    ['exports a bare rule', `export default ${rule('a')};`, /must list what it adds/],
    [
      'has half a format',
      "export default { formats: [{ name: 'a', detect() {} }] };",
      /formats\[0\] lacks .*readTasks/,
    ],
    ['has a rule with no outcomes', "export default { rules: [{ name: 'a', check() {} }] };", /"leans".*"outcomes"/],
    ['takes the name of a rule', `export default { rules: [${rule('near-miss')}] };`, /"near-miss", which is built in/],
    ['lists a name twice', `export default { rules: [${rule('a')}, ${rule('a')}] };`, /"a", which it lists twice/],
    ['replaces an executor', `export default { executors: [${executor}] };`, /executor "process", which is built in/],
  ];
  for (const [what, source, message] of cases) {
    it(`is refused if it ${what}`, async () => {
      const folder = writeFiles(temporaryFolder(), source === undefined ? {} : { 'mine.mjs': source });
      await assert.rejects(
        loadPlugins([path.join(folder, 'mine.mjs')]),
        (error: Error) => error instanceof UserError && message.test(error.message),
      );
      assert.deepEqual(loadedPlugins, []);
    });
  }
});

describe("a plug-in's malformed answer", () => {
  const format = (members: object) => guardedFormat({ name: 'odd', ...members }, 'mine');

  it('is not read as a trial', async () => {
    const trial = { name: 'a', task: 't', system: 's', verdicts: { pass: true }, files: {}, facts: {} };
    const trials = format({ readTrials: () => [trial] }).readTrials({}, []);
    await assert.rejects(trials.next(), /format odd of the plug-in "mine" gave a trial whose "verdicts" is not valid/);
  });

  it('is not taken as a verdict, by either kind of grader', async () => {
    const result = { status: 'graded', verdicts: { pass: 'passed' }, applied: true, tests: [] };
    await assert.rejects(
      format({ grader: () => ({ grade: () => result }) })
        .grader({})
        .grade({}),
      /"verdicts"/,
    );
    const inSandbox = format({ grader: () => ({ planRun() {}, readResult: () => result }) }).grader({});
    assert.ok('planRun' in inSandbox);
    assert.throws(() => inSandbox.readResult({}, {}), /"verdicts"/);
  });

  it('is not listed as a flag', () =>
    assert.rejects(guardedLint({ name: 'odd', check: () => [{ file: 'a' }] }, 'mine').check({}), /"line" is missing/));
});

describe('--plugin', () => {
  let folder: string;
  const run = (...args: string[]) => rescore(folder, args);
  const saying = (summary: string) =>
    rule('wren', `({ trial }) => trial.id === 'port-parser__wren' && { summary: '${summary}', evidence: [] }`);
  const summaries = (...args: string[]) =>
    run('triage', '--json', ...args).json.flatMap((one) => (one.rule === 'wren' ? one.summary : []));

  before(() => {
    folder = writeFiles(temporaryFolder(), {
      'rules.mjs': `export default { rules: [${saying('first')}] };`,
      'twin.mjs': `export default { rules: [${saying('twin')}] };`,
      'crash.mjs': `export default { rules: [${rule('crash', '(view) => view.nothing.here')}] };`,
      'tools/package.json': '{ "type": "module", "exports": { ".": { "import": "./dist/index.js" } } }',
      'tools/dist/index.js': `
        import { processExecutor } from ${JSON.stringify(path.join(MAIN, '../../executors/process.js'))};
        export default {
          executors: [{ ...processExecutor, name: 'nearby' }],
          lints: [{ name: 'always', check: () => [{ file: 'instruction.md', line: 1, message: 'Seen.', risk: 0.5 }] }],
        };`,
    });
    fs.cpSync(`${packageRoot}/corrections/example/port-parser`, `${folder}/corrections/main/port-parser`, {
      recursive: true,
    });
    run('init');
    assert.equal(run('ingest', `${EXAMPLE}/jobs`, '--tasks', `${EXAMPLE}/tasks`).status, 0);
  });

  it('keeps the cache of triage only for the rules that made it', () => {
    assert.deepEqual(summaries(), []);
    assert.deepEqual(summaries('--plugin', 'rules.mjs', '--plugin', './rules.mjs'), ['first']);
    editFile(path.join(folder, 'rules.mjs'), (text) => text.replace('first', 'second'));
    assert.deepEqual(summaries('--plugin=rules.mjs'), ['second']);
    assert.match(run('--plugin', 'rules.mjs', 'queue', '--rule', 'wren').stdout, /port-parser__wren/);
    assert.deepEqual(summaries(), []);
  });

  it('reaches the process that triages for the page', () => {
    const dist = (file: string) => JSON.stringify(path.join(packageRoot, 'dist', file));
    writeFiles(folder, {
      'page.mjs': `
        import { loadPlugins, openAudit } from ${dist('index.js')};
        import { BackgroundTriage } from ${dist('web/triage.js')};
        await loadPlugins(['twin.mjs']);
        const { suggestions } = await new BackgroundTriage(await openAudit()).of('port-parser');
        console.log(suggestions[0]?.summary);`,
    });
    assert.equal(execFileSync(process.execPath, ['page.mjs'], { cwd: folder, encoding: 'utf8' }), 'twin\n');
  });

  it('names both plug-ins that clash, and the one that crashes', () => {
    const clash = run('status', '--plugin', 'rules.mjs', '--plugin', 'twin.mjs');
    assert.equal(clash.status, 2);
    assert.match(clash.stderr, /twin\.mjs has the rule "wren", which the plug-in .*rules\.mjs has too/);
    const crash = run('triage', '--plugin', 'crash.mjs');
    assert.equal(crash.status, 2);
    assert.match(crash.stderr, /The rule crash of the plug-in "crash" failed on \S+__\w+: /);
  });

  it("adds a package's lints and executors", () => {
    const flags = run('lint', `${EXAMPLE}/tasks`, '--task', 'port-parser', '--json', '--plugin', 'tools').json;
    assert.ok(flags.some(({ rule }) => rule === 'always'));
    run('tag', 'port-parser__heron', '--as', 'defect');
    const { findings } = run('rerun', '--executor', 'nearby', '--json', '--plugin', 'tools').json;
    assert.deepEqual(
      findings.map(({ state }) => state),
      ['verified'],
    );
  });

  it('is the only way to load one: audit.toml can but name it', () => {
    const settings = path.join(folder, 'audits/main/audit.toml');
    writeFiles(folder, { 'marks.mjs': "import fs from 'node:fs'; fs.writeFileSync('mark', '');" });
    editFile(settings, (text) => `plugins = ["tools", "./marks.mjs"]\n${text}`);
    const { status, stdout, stderr } = run('score', '--plugin', 'tools');
    assert.deepEqual([status, stdout, fs.existsSync(path.join(folder, 'mark'))], [2, '', false]);
    assert.match(stderr, /audit\.toml needs the plug-in "\.\/marks\.mjs"\. Loaded: "tools"/);
  });
});

ruleConformance(
  {
    rule: 'id-mismatch',
    write: (folder) => {
      fs.cpSync(EXAMPLE, folder, { recursive: true });
      return { archive: path.join(folder, 'jobs'), tasks: path.join(folder, 'tasks') };
    },
    flags: ['trim-rule__kestrel', 'trim-rule__wren'],
  },
  { describe, it, before, after },
);
