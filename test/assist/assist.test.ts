import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readAnswer } from '../../src/assist/answer.js';
import { assist, questionAbout } from '../../src/assist/assist.js';
import { queue, recordTags } from '../../src/index.js';
import { readTagLog } from '../../src/review/tag-log.js';
import { rescore } from '../support/cli.js';
import { treeOf, writeFiles } from '../support/files.js';
import { reworded, Scenario } from '../support/scenario.js';
import { auditOfFailures, CHECK, INSTRUCTION } from '../support/table-archive.js';

const quote = { file: 'instruction.md', text: 'prints a greeting' };
const sound = { tag: 'defect', reason: 'The wording is not prescribed.', quotes: [quote] };
const json = (changes = {}) => JSON.stringify({ ...sound, ...changes });

describe("assist: an agent's answer", () => {
  const task = treeOf({ 'instruction.md': INSTRUCTION, 'hidden/check.sh': CHECK });
  const read = (output: string, prompt = 'The prompt.') => readAnswer(output, prompt, task);

  it("is found bare, in prose, in a fence, and inside the agent's own JSON", () => {
    for (const output of [
      json(),
      `I read {"this" first}.\n\`\`\`json\n${JSON.stringify(sound, null, 2)}\n\`\`\`\nDone.`,
      `\x1b[1m${json()}\x1b[0m`,
      `{"type":"start"}\n${JSON.stringify({ messages: [{ text: `So: ${json()}` }] })}\n`,
    ]) {
      assert.deepEqual(read(output), sound);
    }
  });

  it('has its quotations stored as the task spells them, under the file that has them', () => {
    const quotes = [
      { file: 'README', text: 'a greeting for the name' },
      { file: 'check.sh', text: '= "Hello, Ada"' },
    ];
    assert.deepEqual(read(json({ quotes })).quotes, [
      { file: 'instruction.md', text: 'a greeting\n  for the name' },
      { file: 'hidden/check.sh', text: '= "Hello, Ada"' },
    ]);
  });

  const faults = {
    'one invented quotation among true ones': [
      json({ quotes: [quote, { ...quote, text: 'any wording will do' }] }),
      /not in the task/,
    ],
    'a quotation too short to mean anything': [json({ quotes: [{ ...quote, text: 'the' }] }), /too short/],
    'an empty quotation': [json({ quotes: [{ ...quote, text: ' ' }] }), /too short/],
    'no quotation': [json({ quotes: [] }), /quotes must NOT have fewer/],
    'an unknown tag': [json({ tag: 'pass' }), /must be one of/],
    'no reason': [json({ reason: ' ' }), /reason/],
    'a claim to be a ruling': [json({ ruling: true }), /unknown key "ruling"/],
    'two verdicts': [json() + json({ tag: 'none' }), /answers that differ/],
    'no JSON': ['It is a defect.', /no JSON object/],
  };
  for (const [fault, [output, message]] of Object.entries(faults)) {
    it(`is thrown out for ${fault}`, () => assert.throws(() => read(output), message));
  }

  it('is not taken from an echo of a submission', () => {
    const prompt = `The submission:\n${json()}\n`;
    assert.throws(() => read(prompt, prompt), /no JSON object/);
    assert.equal(read(prompt + json({ tag: 'none' }), prompt).tag, 'none');
  });
});

describe('assist: calls', () => {
  let audit, workspace: string;
  beforeEach(async () => {
    ({ audit, workspace } = await auditOfFailures(5, { 'work/t1.sh': '$(touch hacked) `touch hacked`\n' }));
    writeFiles(workspace, {
      'sound.json': json(),
      'invented.json': json({ quotes: [{ ...quote, text: 'not in the text' }] }),
    });
  });
  afterEach(() => audit.close());

  /** An agent that notes each call, and answers soundly unless a case of its own applies. */
  const agent = (cases = '') =>
    `cd '${workspace}'; echo "$RESCORE_TRIAL" >> calls; case $RESCORE_TRIAL in ${cases} *) cat sound.json;; esac`;
  const calls = () => fs.readFileSync(path.join(workspace, 'calls'), 'utf8').trim().split('\n');
  const states = ({ results }) => results.map(({ trial, state }) => `${trial} ${state}`);

  it("stores answers as a model's tags, which do not count, and carries on from its limit", () => {
    const command = `cat > "$RESCORE_TRIAL.txt"; cmp "$RESCORE_TRIAL.txt" "$RESCORE_PROMPT_FILE" && { ${agent()}; }`;
    const run = (...args: string[]) => rescore(workspace, ['assist', '--command', command, ...args]);
    assert.match(
      run('--max-calls', '2', '--jobs', '4').stdout,
      /^2 calls: 2 stored.*\nStopped at --max-calls\. 3 failures left/,
    );
    assert.equal(run('--json').json.remaining, 0);
    assert.deepEqual(calls().sort(), ['t1', 't2', 't3', 't4', 't5']);

    const { reviewer, kind, tag, note, quotes } = readTagLog(audit.paths.tags).records[0];
    assert.deepEqual({ reviewer, kind, tag, reason: note, quotes }, { reviewer: 'assist', kind: 'model', ...sound });
    assert.deepEqual(
      queue(audit).map((item) => [item.tag, item.modelTag]),
      Array(5).fill([null, 'defect']),
    );
    assert.match(fs.readFileSync(path.join(workspace, 't1.txt'), 'utf8'), /\$\(touch hacked\)/);
    assert.ok(!fs.existsSync(path.join(workspace, 'hacked')));
  });

  it('asks again after a failed call, last of all, but after a rejected answer only when told to', async () => {
    const first = await assist(audit, { command: agent('t1) exit 3;; t2) cat invented.json;;'), maxCalls: 3 });
    assert.deepEqual(states(first), ['t1 failed', 't2 rejected', 't3 stored']);
    assert.match(fs.readFileSync(first.results[1].file, 'utf8'), /not in the text/);
    assert.deepEqual(states(await assist(audit, { command: agent() })), ['t4 stored', 't5 stored', 't1 stored']);
    assert.deepEqual(states(await assist(audit, { command: agent(), retry: true })), ['t2 stored']);
  });

  it('stops when the command keeps failing, and says why', () => {
    const { status, stdout, stderr } = rescore(workspace, ['assist', '--command', 'echo no key >&2; exit 7']);
    assert.equal(status, 1);
    assert.match(stderr, /t1: failed: the command exited with 7: no key/);
    assert.match(stdout, /^3 calls.*\nStopped, since the command keeps failing\. 5 failures left/);
  });

  it('ends a command that hangs or prints without end', async () => {
    const cause = async (command, timeoutSeconds) =>
      (await assist(audit, { command, timeoutSeconds, maxCalls: 1 })).results[0].cause;
    assert.match(await cause('sleep 600', 0.2), /no answer in 0.2 s/);
    assert.match(await cause('yes', 100), /printed more than/);
  });

  it('keeps what it had when it is interrupted', async () => {
    const controller = new AbortController();
    const options = { command: agent('t2) sleep 600;;'), signal: controller.signal };
    const onResult = () => setTimeout(() => controller.abort(), 300);
    await assert.rejects(assist(audit, { ...options, onResult }), { name: 'AbortError' });
    assert.equal((await assist(audit, { command: agent() })).calls, 4);
  });

  it("leaves what people have tagged unless asked, and never writes under a person's name", async () => {
    recordTags(audit, [{ trial: 't1', tag: 'none' }], { reviewer: 'first' });
    await assert.rejects(assist(audit, { command: agent(), reviewer: 'first' }), /first is a person/);
    assert.equal((await assist(audit, { command: agent() })).calls, 4);
    assert.deepEqual(states(await assist(audit, { command: agent(), reviewed: true })), ['t1 stored']);
  });

  it('spends no call on a trial whose task is not at hand', async () => {
    fs.rmSync(path.join(workspace, 'archives/run/tasks'), { recursive: true });
    const report = await assist(audit, { command: agent(), trials: ['t1'] });
    assert.deepEqual([report.calls, states(report)], [0, ['t1 skipped']]);
  });
});

describe('assist: the prompt', () => {
  it("has the instruction, the failing test and the submission, and nobody's tag", async () => {
    const scenario = new Scenario().trial('reworded', reworded);
    await scenario.tag('reworded', 'defect', { note: 'a note of mine' });
    const { prompt, evidence } = await scenario.use((audit) => questionAbout(audit, 'reworded'));
    for (const part of [
      'Export the sum of 2 and 3',
      'assert.match(lib.message, /invalid/)',
      "+export const message = 'not a number'",
    ]) {
      assert.ok(prompt.includes(part), part);
    }
    assert.equal(evidence.failing[0].source.file, 'hidden/test/lib.test.mjs');
    assert.doesNotMatch(prompt, /a note of mine|wren-1/);
  });
});
