import path from 'node:path';
import type { Environment } from '../../audit/run.js';
import type { Task } from '../../audit/task.js';
import { decodeText } from '../../support/decode.js';
import { isFolder, readInside, resolveInside } from '../../support/disk.js';
import type { JsonObject } from '../../support/json.js';
import { once } from '../../support/on-first-use.js';
import { Recent } from '../../support/recent.js';
import { type FileTree, fileOf, prefixed, readTree } from '../../support/tree.js';
import { baseImageOf, rebased, repositoryOf } from './dockerfile.js';
import { readTaskConfig } from './tasks.js';
import { type VerifierConfig, verifierConfigsOf } from './verifier-config.js';
import { COMPOSE, layerFrom, type VerifierImage, verifierImageOf } from './verifier-image.js';

const isLitter = (name: string): boolean => /(^|\/)(__pycache__|\.DS_Store)$/.test(name);

export function mentions(files: FileTree, text: string): boolean {
  return [...files].some(([name, file]) => name !== 'task.toml' && file.content.includes(text));
}

const layouts = new Recent<TaskLayout, Task>(8);

/** A loaded task is unfolded, folded and graded from one reading of its files. Loading it again reads them again. */
export function layoutOf(task: Task): TaskLayout {
  return layouts.get(task, () => new TaskLayout(task));
}

/** A task's folder, and what follows from the files that it has. */
export class TaskLayout {
  readonly task: Task;
  readonly toml: JsonObject;
  readonly configs: [VerifierConfig, ...VerifierConfig[]];

  constructor(task: Task) {
    this.task = task;
    this.toml = readTaskConfig(task.path);
    this.configs = verifierConfigsOf(this.toml);
  }

  get steps(): string[] {
    return this.configs.flatMap(({ step }) => step ?? []);
  }

  read(name: string): Buffer | undefined {
    return readInside(this.task.path, name);
  }

  /** The files below a folder such as `tests/`, by their paths in the task. */
  folder(name: string, skip?: (name: string) => boolean): FileTree {
    const found = resolveInside(this.task.path, name);
    return found && isFolder(found) ? prefixed(readTree(found, skip), name) : new Map();
  }

  /** Those of the task and of its steps. */
  readonly tests = once((): FileTree => {
    const folders = ['tests/', ...this.steps.map((step) => `steps/${step}/tests/`)];
    return new Map(folders.flatMap((name) => [...this.folder(name, isLitter)]));
  });

  imageOf(config: VerifierConfig): VerifierImage | undefined {
    return verifierImageOf(config, (name) => this.read(name));
  }

  /** Harbor copies `environment/` to the working folder of a prebuilt image, if it holds nothing to build. */
  uploaded(): FileTree {
    const builds = this.read('environment/Dockerfile') ?? this.read(`environment/${COMPOSE}`);
    return this.configs[0].taskImage && !builds ? this.folder('environment/') : new Map();
  }

  /** Whether a patch reaches the verifier. One that reads only other artifacts would grade it as no work at all. */
  takesPatch(): boolean {
    const [config] = this.configs;
    if (config.step) return false;
    if (!config.separate || config.declaredPatch) return true;
    return mentions(this.tests(), 'model.patch') || (config.artifacts.length === 0 && !this.read('solution/solve.sh'));
  }

  /** The first verifier's. Any other image of the task is built as a layer. */
  readonly environment = once((): Omit<Environment, 'task' | 'overridden'> => {
    const { task, configs } = this;
    const saved = this.read('environment/Dockerfile');
    const dockerfile = saved && decodeText(saved);
    const image = this.imageOf(configs[0])?.image ?? configs[0].taskImage;
    const { workdir, source } = repositoryOf(dockerfile ?? '');
    const folder = source && resolveInside(task.path, path.join('environment', source));
    return {
      image,
      build: !image && dockerfile ? path.join(task.path, 'environment') : undefined,
      folder: folder && isFolder(folder) ? path.resolve(task.path, 'environment', source) : undefined,
      // A task that starts from nothing needs no folder. One whose repository is fetched or copied elsewhere does.
      selfContained: !folder && !/git clone|^[ \t]*(COPY|ADD)\s/im.test(dockerfile ?? '') ? true : undefined,
      workdir: configs[0].workdir ?? (folder ? workdir : undefined),
    };
  });

  /** What makes the agent's image, where that is not the environment's. */
  agentLayer(): FileTree | undefined {
    const [{ taskImage }] = this.configs;
    if (this.environment().image === taskImage) return undefined;
    if (taskImage) return layerFrom(taskImage);
    const context = this.read('environment/Dockerfile') && resolveInside(this.task.path, 'environment');
    if (!context) return undefined;
    const files = readTree(context);
    const recipe = decodeText(files.get('Dockerfile')?.content ?? Buffer.alloc(0));
    // A stand-in for the verifier's base image then stands in here too.
    return baseImageOf(recipe) === this.environment().image ? files.set('Dockerfile', fileOf(rebased(recipe))) : files;
  }
}
