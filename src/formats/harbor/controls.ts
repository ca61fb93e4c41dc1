import type { Task } from '../../audit/task.js';
import { isFolder } from '../../support/disk.js';
import { UserError } from '../../support/errors.js';
import { digestOfTree, type FileTree, fileOf, prefixed, readTree, subtree } from '../../support/tree.js';
import type { Entry } from '../format.js';
import { emptyPatch, readPatchControl } from '../shared/patch-control.js';
import { isBelow, LAYOUT, PUBLISHED, placeOf, withLayout } from './artifacts.js';
import { withoutHarborIgnored } from './harborignore.js';
import { PRE_ARTIFACTS, SOLVE } from './oracle.js';
import { layoutOf, type TaskLayout } from './task-layout.js';
import type { VerifierConfig } from './verifier-config.js';

/** Stands for the agent's image in the key of a run that starts from it. */
const AGENT_IMAGE = '.harbor-agent-image';

const APPLYING = [
  /^(cd|set|mkdir|true|git( -c \S+)* (checkout|add|commit|config|diff))(\s|$)/,
  /^echo [^>]*$/,
  /^(git apply|patch|cp) [^>|]*solution\.patch\b[^|]*$/,
];

/** Whether a `solve.sh` does no more than apply `solution.patch`, and commit it or hand it in. */
function onlyApplies(script: string): boolean {
  const commands = script.replace(/^[ \t]*#.*|\\\n/gm, '').split(/&&|\|\||[;\n]/);
  return commands.every((command) => !command.trim() || APPLYING.some((shape) => shape.test(command.trim())));
}

/** `solution.patch` where that is all that the oracle would hand in. Otherwise the files that the oracle runs. */
export function references(task: Task): Entry[] {
  const layout = layoutOf(task);
  const [patch, script] = [layout.read('solution/solution.patch'), layout.read(SOLVE)];
  if (patch && (!script || (onlyApplies(script.toString()) && layout.takesPatch())))
    return [{ submission: { kind: 'patch', content: patch } }];
  if (!script && !(layout.steps.length > 0 && layout.steps.every((step) => layout.read(`steps/${step}/${SOLVE}`))))
    return [];
  const folders = ['solution/', ...layout.steps.map((step) => `steps/${step}/solution/`)];
  return [oracleEntry(layout, new Map(folders.flatMap((name) => [...withoutHarborIgnored(layout.folder(name))])))];
}

/** Where the work is not a patch, what an agent that does nothing hands in. */
export function empties(task: Task): Entry[] {
  const layout = layoutOf(task);
  return [layout.takesPatch() ? emptyPatch : oracleEntry(layout, new Map())];
}

/** Adds what else reaches the agent's container, so that it is in the run's key. */
function oracleEntry(layout: TaskLayout, solutions: FileTree): Entry {
  const files = new Map([
    ...solutions,
    ...layout.steps.flatMap((step) => [...layout.folder(`steps/${step}/workdir/`)]),
  ]);
  const hook = layout.read(PRE_ARTIFACTS);
  if (hook) files.set(PRE_ARTIFACTS, fileOf(hook));
  if (layout.configs[0].separate)
    files.set(AGENT_IMAGE, fileOf(`${digestOfTree(layout.agentLayer() ?? layout.uploaded())}\n`));
  return { submission: { kind: 'tree', files } };
}

/** A patch, a folder of artifacts by their paths from the root, or a folder with a `solution/solve.sh`. */
export function readControl(file: string, task: Task): Entry {
  const layout = layoutOf(task);
  if (!isFolder(file)) {
    if (layout.takesPatch()) return readPatchControl(file);
    throw new UserError(
      `${file} is not a control for this task, whose verifier reads no patch. Write it as a folder that holds the artifacts by their paths, such as app/answer.txt, or move it.`,
    );
  }
  const files = readTree(file);
  if (files.has(LAYOUT)) return { submission: { kind: 'tree', files } };
  if (files.has(SOLVE) || files.has(AGENT_IMAGE)) return oracleEntry(layout, files);
  const trees = layout.configs.flatMap((config) => {
    const prefix = config.step ? `steps/${config.step}/` : '';
    return [...prefixed(asArtifacts(subtree(files, prefix), config, `${file}/${prefix}`), prefix)];
  });
  return { submission: { kind: 'tree', files: layout.steps.length > 0 ? withLayout(new Map(trees)) : new Map(trees) } };
}

function asArtifacts(files: FileTree, { artifacts, separate }: VerifierConfig, folder: string): FileTree {
  const places = artifacts.map(({ source }) => placeOf(source));
  const names = [...files.keys()];
  const stray = names.find((name) => ![PUBLISHED, ...places].some((place) => isBelow(place, `${name}/`)));
  if (names.length === 0 || (stray && (separate || !stray.includes('/')))) {
    const expected = [PUBLISHED, ...places].join(', ');
    throw new UserError(`${folder}${stray ?? ''} is not a control for this task, whose artifacts are ${expected}.`);
  }
  const replaced = places.filter((place) => place !== PUBLISHED && names.some((name) => isBelow(place, name)));
  return withLayout(files, { replaced });
}
