import type { RunSpec } from '../audit/run.js';

export const CACHE_FOLDER = '/rescore-cache';
/** The last year that every file system can store. */
const NEVER_OLD = '203712310000';

/** A compiler's cache. Only one that is keyed by the content of all its inputs may be listed: any other can change a result. */
export interface CompileCache {
  kind: string;
  env: Record<string, string>;
  /** Matches an evaluator that would use it. */
  command: RegExp;
  /** A script that fails in a repository with inputs that the keys leave out. */
  qualifies: string;
  /** A script after which the evaluator compiles its tests, and does not run them. */
  compileOnly: string;
  /** A script that removes the entries that are not keyed by content. */
  clean: string;
}

const compileCaches: CompileCache[] = [
  {
    kind: 'go-build',
    env: { GOCACHE: CACHE_FOLDER },
    command: /\bgo (test|build|vet)\b/,
    // The keys leave out headers that C or assembly includes from another folder.
    qualifies: [
      `[ "$PWD" != / ] && grep -rq --include=go.mod '^module' . &&`,
      `! grep -rqE --include='*.go' --include='*.s' '^\\s*(import )?"C"\\s*(//|$)|^#include "[^"]*/' .`,
    ].join(' '),
    compileOnly: 'export GOFLAGS="$(go env GOFLAGS) -exec=true"',
    // A cached test result would stand in for a repeat, and Go's index of source files is keyed by paths and times.
    clean: `for entry in ${CACHE_FOLDER}/*/*-d; do
      [ -f "$entry" ] || continue
      IFS= read -r -n 10 start < "$entry"
      [ "$start" != 'go index v' ] || rm "$entry" || exit
    done; go clean -testcache`,
  },
];

/** The run that fills the task's compile cache from the unpatched repository. Undefined if it has no such cache. */
export function warmUpOf(unpatched: RunSpec | undefined): { cache: CompileCache; spec: RunSpec } | undefined {
  const cache = unpatched && !unpatched.layer && compileCaches.find((candidate) => isUsedBy(candidate, unpatched));
  if (!cache) return undefined;
  const script = [
    `${cache.qualifies} || exit 1`,
    `(\n${cache.compileOnly}\n${unpatched.script}\n)`,
    `${cache.clean} && chmod -R a+rwX ${CACHE_FOLDER}/* || exit`,
    // A compiler touches each old entry that it uses, and on an overlay that copies the whole file, in every run.
    `for digit in {0..9} {a..f}; do touch -c -t ${NEVER_OLD} ${CACHE_FOLDER}/$digit*/* || break; done`,
  ].join('\n');
  return { cache, spec: withCache({ ...unpatched, script }, cache) };
}

export function withCache(spec: RunSpec, { env }: CompileCache): RunSpec {
  return { ...spec, env: { ...spec.env, ...env } };
}

function isUsedBy({ env, command }: CompileCache, spec: RunSpec): boolean {
  if (Object.keys(env).some((name) => name in spec.env)) return false;
  const scripts = [...spec.files].filter(([name]) => name.endsWith('.sh')).map(([, file]) => file.content.toString());
  return [spec.script, ...scripts].some((script) => command.test(script));
}
