import { createRequire } from 'node:module';

/** Makes the value when it is first asked for, and keeps it. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** A library that is loaded only when it is called for. Every command would otherwise wait for what few of them need. */
export function onFirstUse<Library>(name: string): () => Library {
  return once(() => createRequire(import.meta.url)(name) as Library);
}
