import { isSafeRelativePath } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { arrayAt, asText, type JsonObject, numberAt, objectAt, stringAt, valueAt } from '../../support/json.js';

export const FORMAT = 'slopcodebench';
export const CONFIG = 'config.yaml';

export interface Checkpoint {
  name: string;
  version?: number;
  /** For each test. */
  timeoutSeconds?: number;
  includesPriorTests: boolean;
  env: Record<string, string>;
}

/** What a problem's `config.yaml` says about evaluating it. */
export interface ProblemConfig {
  version?: number;
  entryFile: string;
  checkpoints: Checkpoint[];
  testDependencies: string[];
  /** Paths in the problem's folder, by name. */
  assets: Map<string, string>;
  /** The problem's own pytest markers. */
  markers: string[];
}

function envOf(config: unknown): Record<string, string> {
  return Object.fromEntries(
    Object.entries(objectAt(config, 'env') ?? {}).map(([name, value]) => [name, asText(value)]),
  );
}

/** In order. A run's `problem.yaml` has the same shape. */
export function checkpointsOf(config: JsonObject, file: string): Checkpoint[] {
  const entries = Object.entries(objectAt(config, 'checkpoints') ?? {});
  if (entries.length === 0) throw new UserError(`${file} lists no checkpoints. Restore it.`);
  const orderOf = (entry: unknown): number => numberAt(entry, 'order') ?? 0;
  return entries
    .sort(([, a], [, b]) => orderOf(a) - orderOf(b))
    .map(([name, entry]) => ({
      name: plainName(name, file),
      version: numberAt(entry, 'version'),
      timeoutSeconds: numberAt(entry, 'timeout') ?? numberAt(config, 'timeout'),
      includesPriorTests: valueAt(entry, 'include_prior_tests') !== false,
      env: { ...envOf(config), ...envOf(entry) },
    }));
}

/** Names become parts of paths and of ids. */
export function plainName(name: string, file: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(name)) return name;
  throw new UserError(`${file} has the name "${name}". Use only letters, digits, dots, dashes and underscores.`);
}

export function problemConfigOf(config: JsonObject, file: string): ProblemConfig {
  const entryFile = stringAt(config, 'entry_file');
  if (!entryFile) throw new UserError(`${file} has no entry_file. Restore it.`);
  const assets = Object.entries(objectAt(config, 'static_assets') ?? {}).map(([name, asset]) => {
    const place = stringAt(asset, 'path')?.replace(/^\.\/|\/$/g, '') ?? '';
    if (!isSafeRelativePath(place)) {
      throw new UserError(`${file}: the asset ${name} is not inside the problem's folder. Correct its path.`);
    }
    return [plainName(name, file), place] as const;
  });
  return {
    version: numberAt(config, 'version'),
    entryFile,
    checkpoints: checkpointsOf(config, file),
    testDependencies: arrayAt(config, 'test_dependencies').map(asText),
    assets: new Map(assets),
    markers: Object.keys(objectAt(config, 'markers') ?? {}).map((name) => plainName(name, file)),
  };
}
