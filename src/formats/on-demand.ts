import { BUILT_IN_FORMATS, FORMAT_LOADERS, isBuiltIn } from './built-in.js';
import type { Format } from './format.js';

/** As `formatNamed`, but it loads the others only if it must. */
export async function loadFormat(name: string): Promise<Format> {
  return isBuiltIn(name) ? FORMAT_LOADERS[name]() : (await import('./index.js')).formatNamed(name);
}

/** The first format that knows the source. Those after it are not loaded. */
export async function firstFormatOf(root: string): Promise<Format | undefined> {
  for await (const format of inOrder()) if (await format.detect(root)) return format;
  return undefined;
}

async function* inOrder(): AsyncGenerator<Format> {
  for (const name of BUILT_IN_FORMATS) yield FORMAT_LOADERS[name]();
  yield* (await import('./index.js')).formats.filter(({ name }) => !isBuiltIn(name));
}
