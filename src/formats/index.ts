import { UserError } from '../support/errors.js';
import { BUILT_IN_FORMATS, type BuiltInFormat } from './built-in.js';
import { deepSwe } from './deepswe/index.js';
import { evalPlus } from './evalplus/index.js';
import type { Format } from './format.js';
import { harbor } from './harbor/index.js';
import { humanEval } from './human-eval/index.js';
import { inspect } from './inspect/index.js';
import { liveCodeBench } from './livecodebench/index.js';
import { slopCodeBench } from './slopcodebench/index.js';
import { slopmark } from './slopmark/index.js';
import { sweBench } from './swe-bench/index.js';
import { table } from './table/index.js';
import { terminalBench } from './terminal-bench/index.js';

/** For code that cannot wait for a format to load. Awaiting the list here would stop `require` from loading the package. */
const loaded: Record<BuiltInFormat, Format> = {
  deepswe: deepSwe,
  evalplus: evalPlus,
  harbor,
  'human-eval': humanEval,
  inspect,
  livecodebench: liveCodeBench,
  slopcodebench: slopCodeBench,
  slopmark,
  'swe-bench': sweBench,
  table,
  'terminal-bench': terminalBench,
};

/** In the order of detection. Plug-ins add theirs last. */
export const formats: Format[] = BUILT_IN_FORMATS.map((name) => loaded[name]);

const names = (): string => formats.map(({ name }) => name).join(', ');

export function formatNamed(name: string): Format {
  const format = formats.find((candidate) => candidate.name === name);
  if (format) return format;
  throw new UserError(
    `There is no format "${name}". The formats are: ${names()}. If a plug-in has it, add --plugin PATH.`,
  );
}
