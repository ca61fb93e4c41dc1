import path from 'node:path';
import { decodeText } from '../../support/decode.js';
import { withoutIgnored } from '../../support/dockerignore.js';
import { changedPaths, type FileTree, fileOf, prefixed, subtree } from '../../support/tree.js';
import { baseImageOf, copiesOf, executablesOf, onlyCopiesTests, rebased } from './dockerfile.js';
import { withoutHarborIgnored } from './harborignore.js';
import { orGiveUp, type RunPart, rooted, STAGING } from './script.js';
import type { VerifierConfig } from './verifier-config.js';

export const COMPOSE = 'docker-compose.yaml';

/** An image of a verifier's own, which has the tests in it. */
export interface VerifierImage {
  /** The folder of the tests that it was made from. */
  folder: string;
  /** The prebuilt image, or the one that the Dockerfile starts from. */
  image?: string;
  /** Absent for a prebuilt image. */
  dockerfile?: string;
}

/** Undefined where the verifier runs in the agent's image, and Harbor uploads the tests. */
export function verifierImageOf(
  { separate, sources }: VerifierConfig,
  read: (name: string) => Buffer | undefined,
): VerifierImage | undefined {
  for (const { folder, image } of separate ? sources.toReversed() : []) {
    if (image) return { folder, image };
    const recipe = read(`${folder}Dockerfile`);
    const dockerfile = recipe && decodeText(recipe);
    if (dockerfile !== undefined) return { folder, dockerfile, image: baseImageOf(dockerfile) };
    if (read(folder + COMPOSE)) return { folder };
  }
  return undefined;
}

export function layerFrom(image: string): FileTree {
  return new Map([['Dockerfile', fileOf(`FROM ${JSON.stringify(image).slice(1, -1)}\n`)]]);
}

export type TestsPart = RunPart & { layer?: FileTree; script?: Buffer };

export function uploadedTests({ sources }: VerifierConfig, evaluator: FileTree): TestsPart {
  const tests = new Map(sources.flatMap(({ folder }) => [...withoutHarborIgnored(subtree(evaluator, folder))]));
  return { files: prefixed(runnable(tests), 'tests/'), lines: [], script: tests.get('test.sh')?.content };
}

/** Gives `/tests` as the image has it. `prepared` is the image that the run starts from. */
export function bundledTests(
  { folder, image, dockerfile }: VerifierImage,
  evaluator: FileTree,
  original: () => FileTree,
  prepared: string | undefined,
): TestsPart {
  const tests = runnable(subtree(evaluator, folder), executablesOf(dockerfile ?? ''));
  const script = tests.get('test.sh')?.content;
  const isPrepared = image === undefined || image === prepared;
  if (dockerfile !== undefined && isPrepared && onlyCopiesTests(dockerfile)) {
    const isCopied = copiesOf(dockerfile);
    const copied = new Map([...withoutIgnored(tests)].filter(([name]) => isCopied(name)));
    if (copied.has('test.sh')) return { files: prefixed(copied, 'tests/'), lines: [], script };
  }

  // A stand-in for the image, or an executor that has no images, lacks the tests.
  const files = prefixed(tests, `${STAGING}/tests/`);
  const copyAll = `{ mkdir -p ${rooted('tests')} && cp -R ${rooted(`${STAGING}/tests/.`)} ${rooted('tests')}; }`;
  const lines = [orGiveUp(`[ -e ${rooted('tests/test.sh')} ] || ${copyAll}`, 'the tests could not be put in /tests')];
  if (dockerfile !== undefined) {
    const recipe = fileOf(isPrepared ? rebased(dockerfile) : dockerfile);
    const builds = !isPrepared || !onlyCopiesTests(dockerfile);
    if (builds) return { files, lines, script, layer: new Map(tests).set('Dockerfile', recipe) };
  }

  const before = runnable(subtree(original(), folder), executablesOf(dockerfile ?? ''));
  const edits = changedPaths(before, tests).flatMap((name) => {
    const [place, old] = [rooted(`tests/${name}`), before.get(name)];
    if (old) files.set(`${STAGING}/original/${name}`, old);
    const isSame = old ? `[ "$(< ${place})" = "$(< ${rooted(`${STAGING}/original/${name}`)})" ]` : `[ ! -e ${place} ]`;
    const parent = rooted(path.posix.dirname(`tests/${name}`));
    const copy = tests.has(name) ? ` && mkdir -p ${parent} && cp ${rooted(`${STAGING}/tests/${name}`)} ${place}` : '';
    return [
      orGiveUp(isSame, `/tests/${name} in the image ${image} is not the task's, so the correction does not fit it`),
      orGiveUp(`rm -f ${place}${copy}`, `/tests/${name} in the image ${image} could not be replaced`),
    ];
  });
  return {
    files,
    lines: [`if [ -e ${rooted('tests/test.sh')} ]; then :`, ...edits, 'fi', ...lines],
    script,
    writable: ['tests'],
    layer: isPrepared ? undefined : layerFrom(image),
  };
}

function runnable(tests: FileTree, others: readonly string[] = []): FileTree {
  const names = ['test.sh', ...others.map((name) => name.slice('tests/'.length))];
  return new Map([...tests].map(([name, file]) => [name, names.includes(name) ? { ...file, executable: true } : file]));
}
