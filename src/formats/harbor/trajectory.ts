import { arrayAt, asText, isObject, jsonIn, numberAt, stringAt, valueAt } from '../../support/json.js';
import { once } from '../../support/on-first-use.js';
import type { SkimmedTrajectory, TrajectoryStep } from '../format.js';

/** The steps of a trajectory in Harbor's interchange format (ATIF). Undefined for any other text. */
export function trajectorySteps(text: string): TrajectoryStep[] | undefined {
  return stepsIn(text, (result) => textOf(valueAt(result, 'content')));
}

const RESULT = Buffer.from('source_call_id"');
/** Harbor indents its JSON, and no string of JSON holds a line break, so such a text ends where its line does. */
const OUTPUT = /^source_call_id": "[\w-]*",\r?\n *"content": (?=")/;
const LONGEST_START = 200;
const QUOTE = 0x22;

/** Puts the place of each output in its stead, and decodes one when it is first read. Another layout is left whole. */
export function skimTrajectory(bytes: Buffer): SkimmedTrajectory {
  const pieces: Buffer[] = [];
  let kept = 0;
  for (let at = bytes.indexOf(RESULT); at >= 0; at = bytes.indexOf(RESULT, Math.max(at + 1, kept))) {
    const start = OUTPUT.exec(bytes.toString('latin1', at, at + LONGEST_START))?.[0];
    if (!start) continue;
    const from = at + start.length;
    const to = bytes.lastIndexOf(QUOTE, bytes.indexOf(0x0a, from)) + 1;
    pieces.push(bytes.subarray(kept, from), Buffer.from(`{"from":${from},"to":${to}}`));
    kept = to;
  }
  const calls = Buffer.concat([...pieces, bytes.subarray(kept)]);
  const outputOf = (result: unknown): string => {
    const [from, to] = [numberAt(result, 'content', 'from'), numberAt(result, 'content', 'to')];
    if (from === undefined) return textOf(valueAt(result, 'content'));
    const quoted = bytes.toString('utf8', from, to);
    return asText(jsonIn(quoted) ?? quoted);
  };
  return { calls, steps: () => stepsIn(calls.toString(), outputOf) };
}

function stepsIn(text: string, outputOf: (result: unknown) => string): TrajectoryStep[] | undefined {
  const steps = arrayAt(jsonIn(text), 'steps');
  return steps.some((step) => stringAt(step, 'source')) ? steps.map((step) => stepOf(step, outputOf)) : undefined;
}

function stepOf(step: unknown, outputOf: (result: unknown) => string): TrajectoryStep {
  const results = arrayAt(step, 'observation', 'results');
  const calls = arrayAt(step, 'tool_calls');
  const answers = (result: unknown, call: unknown): boolean =>
    stringAt(result, 'source_call_id') === stringAt(call, 'tool_call_id');
  const callOf = (name: string, input: string, own: unknown[]): TrajectoryStep['calls'][number] => {
    const output = once(() => own.map(outputOf).join('\n'));
    return {
      name,
      input,
      get output() {
        return output();
      },
    };
  };
  const unclaimed = results.filter((result) => !calls.some((call) => answers(result, call)));
  return {
    source: stringAt(step, 'source') ?? '',
    message: textOf(valueAt(step, 'message')),
    reasoning: stringAt(step, 'reasoning_content'),
    calls: [
      ...calls.map((call) =>
        callOf(
          stringAt(call, 'function_name') ?? 'tool',
          textOf(valueAt(call, 'arguments')),
          results.filter((result) => answers(result, call)),
        ),
      ),
      ...(unclaimed.length > 0 ? [callOf('observation', '', unclaimed)] : []),
    ],
  };
}

/** Content is a string, a list of parts, or a tool's named arguments. */
function textOf(value: unknown): string {
  const flat = (item: unknown): string => (typeof item === 'string' ? item : JSON.stringify(item));
  if (Array.isArray(value)) return value.map((part) => stringAt(part, 'text') ?? flat(part)).join('\n');
  if (!isObject(value)) return flat(value ?? '');
  return Object.entries(value)
    .map(([name, item]) => `${name}: ${flat(item)}`)
    .join('\n');
}
