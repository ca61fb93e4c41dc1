import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { readSettings, withEnvironment } from '../../src/audit/settings.js';
import { bubblewrapExecutor } from '../../src/executors/bubblewrap/index.js';
import { deriveState } from '../../src/scoring/state.js';
import { writeBundle } from '../support/bundle.js';
import { rescore } from '../support/cli.js';
import { requiresDocker, TEST_IMAGE } from '../support/docker.js';
import { editFile, readFiles, temporaryFolder, writeFiles } from '../support/files.js';
import { requires } from '../support/requirements.js';
import { loosening, reworded, Scenario } from '../support/scenario.js';
import { plainRun, withEnv } from './support.js';

async function requiresBubblewrap(this: Mocha.Context): Promise<void> {
  const { available, detail } = await bubblewrapExecutor().check();
  requires(this, available, detail);
}

/** A correction that holds only where WORDING is set. */
async function needingVariable(): Promise<Scenario> {
  const s = new Scenario().trial('reworded', { message: "process.env.WORDING ?? ''" }).finding('wording', loosening);
  await s
    .set('policy', 'repeats = 1')
    .set('environments."*"', 'env = { WORDING = "made-up" }')
    .tag('reworded', 'defect');
  return s;
}

describe('variables under [environments]', () => {
  it('reach the run and its key, and no receipt shows their values', async () => {
    const s = await needingVariable();
    await s.rerun();
    assert.deepEqual(await s.passes(), [0, 1, 1]);
    assert.doesNotMatch(Object.values(readFiles(s.paths.runs)).join(), /made-up/);

    editFile(s.paths.settings, (text) => text.replace('"made-up"', '""'));
    assert.deepEqual(await s.passes(), [0, 0, 0]);
    assert.ok((await s.rerun()).executed > 0);
    assert.deepEqual(await s.passes(), [0, 0, 0]);
  });

  it('must be named as variables are', () => {
    const { paths } = new Scenario().set('environments.adder', 'env = { "A=B" = "c" }');
    assert.throws(() => readSettings(paths.settings), /"A=B", under \[environments."adder"\], cannot name a variable/);
  });
});

describe("verify --rerun with a checker's audit", () => {
  before(requiresBubblewrap);

  it('takes its executor, folder and variables, but only if it is named', async () => {
    const s = await needingVariable();
    await s.rerun();
    const bundle = path.join(temporaryFolder(), 'bundle');
    await s.use(async (audit) => writeBundle(audit, await deriveState(audit), bundle, {}));
    const checker = writeFiles(temporaryFolder(), {
      'audits/mine/audit.toml':
        '[policy]\nexecutor = "bubblewrap"\nrepeats = 9\n[environments."add*"]\nfolder = "repos/{task}"\nenv.WORDING = "other"\n',
      'repos/adder/src/lib.mjs': s.task.repo['src/lib.mjs'],
    });
    const verify = (...more: string[]) =>
      rescore(checker, ['verify', bundle, '--rerun', '--tasks', s.tasks, '--json', ...more]).json;

    const { problems, executed, notes } = verify('--audit', 'mine');
    assert.deepEqual([problems, executed > 0], [[], true]);
    assert.match(notes.join('\n'), /taken from .*mine.audit.toml[\s\S]*adder ran in repos.adder/);
    assert.match(verify('--executor', 'bubblewrap').problems.join(), /reworded, run 1: its receipt says pass/);
  });
});

describe("bubblewrap's kept folder", () => {
  before(requiresBubblewrap);

  it('is filled once, gives each run its own copy, and holds nothing else of the run that filled it', async () => {
    const [folder, home] = [temporaryFolder(), temporaryFolder()];
    const prepare = () => bubblewrapExecutor().prepare({ task: 't', folder, overridden: false });
    const filling = { ...plainRun, script: 'echo $RANDOM$RANDOM > /kept/entry; ln -s /etc /kept/link; : > /app/left' };
    await withEnv({ XDG_CACHE_HOME: home }, async () => {
      const [first, second] = [await prepare(), await prepare()];
      const { sandbox, digest } = await first.keeping(filling, '/kept');
      const script = 'ls -A /app; ls -A /kept; cat /kept/entry; echo own > /kept/entry';
      const printed = async () => (await sandbox.run({ ...plainRun, script, user: '1234' })).log.toString();
      const once = await printed();
      assert.match(once, /^entry\n\d+\n$/);
      assert.equal(await printed(), once);
      assert.equal((await second.keeping(filling, '/kept')).digest, digest);
      assert.equal(await second.keeping({ ...filling, script: 'exit 1' }, '/kept'), undefined);
      await first.release();
      assert.deepEqual(fs.readdirSync(path.join(home, 'rescore')), []);
    });
  });
});

describe('environment build', () => {
  let s: Scenario;
  let clone: string;
  const build = (...args: string[]) => rescore(s.workspace, ['environment', 'build', 'adder', '--json', ...args]);
  const entry = () => ({ ...readSettings(s.paths.settings).environments.adder });
  const writeRecipe = (more = '') =>
    writeFiles(s.tasks, {
      'adder/environment/Dockerfile': `FROM unpublished.invalid/base
RUN ln -s git /bin/git-upload-pack
WORKDIR /app
RUN git clone https://example.invalid/adder . \\
 && git remote show origin | grep 'HEAD branch: main' ${more}
`,
    });

  before(requiresBubblewrap);
  before(async function () {
    requiresDocker(this);
    s = new Scenario().trial('right').trial('wrong', reworded);
    clone = writeFiles(temporaryFolder(), s.task.repo);
    const commit = 'git -c user.name=a -c user.email=a@example.invalid commit -qm base';
    execFileSync(
      'sh',
      ['-ec', `git init -qb trunk; git add .; ${commit}; git checkout -q --detach; git branch -D trunk`],
      { cwd: clone },
    );
    await s.score();
  });

  it('leaves audit.toml alone if the environment does not give the expected results', () => {
    writeRecipe('&& echo other > src/lib.mjs');
    const { status, json } = build('--base', TEST_IMAGE, '--repo', clone, '--replays', '0');
    assert.deepEqual([status, json[0].state, json[0].checks[0].name, entry()], [1, 'differs', 'reference', {}]);
    assert.match(
      build('--base', TEST_IMAGE, '--repo', s.job).json[0].notes[0],
      /could not be read as a Git repository/,
    );
  });

  it('makes one for Docker and for bubblewrap from a stand-in base and a clone, whose runs a rerun reuses', async () => {
    writeRecipe();
    for (const executor of ['docker', 'bubblewrap']) {
      const { status, json } = build('--base', TEST_IMAGE, '--repo', clone, '--executor', executor);
      assert.deepEqual([status, json[0].task, json[0].state, json[0].checks.length], [0, 'adder', 'ready', 3]);
      const { replays, executed } = await s.rerun({ executor, replayAll: true });
      assert.deepEqual([replays.map(({ state }) => state), executed], [['reproduced', 'reproduced'], 0]);
    }
    assert.deepEqual(Object.keys(entry()), ['image', 'root']);
  });
});

describe('an entry that is written to audit.toml', () => {
  const edited = (text: string) =>
    withEnvironment(path.join(writeFiles(temporaryFolder(), { 'audit.toml': text }), 'audit.toml'), 'a.b', {
      image: 'new',
    });

  it('replaces the old one with its tables, and keeps the rest as written', () => {
    const rest = '# about c\n[environments.c] # mine\nimage = "c"\n';
    assert.equal(
      edited(`[environments."a.b"]\nimage = "old"\n\n[environments."a.b".env]\nA = "1"\n\n${rest}`),
      `[environments."a.b"]\nimage = "new"\n\n${rest}`,
    );
  });

  it('is changed in place where the file has it inline', () => {
    const inline = (image: string) => `[environments]\n"a.b" = { image = "${image}" }\n`;
    assert.equal(edited(inline('old')), inline('new'));
  });
});
