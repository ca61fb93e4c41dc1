/**
 * The built-in formats, in the order of detection: one that could be mistaken for another comes after it. Each is loaded
 * when it is asked for, since loading them all takes longer than reading a small archive.
 */
export const FORMAT_LOADERS = {
  harbor: async () => (await import('./harbor/index.js')).harbor,
  // Before the formats that detect by reading a whole file, since DeepSWE's index may be too large for that.
  deepswe: async () => (await import('./deepswe/index.js')).deepSwe,
  slopcodebench: async () => (await import('./slopcodebench/index.js')).slopCodeBench,
  'swe-bench': async () => (await import('./swe-bench/index.js')).sweBench,
  inspect: async () => (await import('./inspect/index.js')).inspect,
  slopmark: async () => (await import('./slopmark/index.js')).slopmark,
  'terminal-bench': async () => (await import('./terminal-bench/index.js')).terminalBench,
  table: async () => (await import('./table/index.js')).table,
  // These search every JSON file, so a table at the top of the source comes first.
  evalplus: async () => (await import('./evalplus/index.js')).evalPlus,
  livecodebench: async () => (await import('./livecodebench/index.js')).liveCodeBench,
  'human-eval': async () => (await import('./human-eval/index.js')).humanEval,
};

export type BuiltInFormat = keyof typeof FORMAT_LOADERS;

export const BUILT_IN_FORMATS = Object.keys(FORMAT_LOADERS) as readonly BuiltInFormat[];

export function isBuiltIn(name: string): name is BuiltInFormat {
  return Object.hasOwn(FORMAT_LOADERS, name);
}
