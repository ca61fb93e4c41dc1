import { createRequire } from 'node:module';

/** A library that is loaded only when it is called for. Every command would otherwise wait for what few of them need. */
export function onFirstUse<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => {
    library ??= createRequire(import.meta.url)(name) as Library;
    return library;
  };
}
