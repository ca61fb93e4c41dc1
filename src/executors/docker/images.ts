import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import type { Environment } from '../../audit/run.js';
import { digestOfValue, shortDigest } from '../../support/digest.js';
import { messageOf, UserError } from '../../support/errors.js';
import { digestOfTree, type FileTree, readTree } from '../../support/tree.js';
import { digestOfFolder } from '../folders.js';
import { packTree } from '../tar.js';
import { isNotFound } from './engine.js';

interface ProgressEvent {
  id?: string;
  status?: string;
  error?: string;
  progressDetail?: { current?: number; total?: number };
}

export function imageNameOf({ image, build }: Environment): string | undefined {
  return image ?? (build && `rescore-build:${shortDigest(digestOfFolder(build))}`);
}

export async function imageId(docker: Docker, name: string): Promise<string | undefined> {
  // The name goes into the path of a request, and comes from a task's files.
  if (!/^\w[\w.:@/-]*$/.test(name) || name.includes('..'))
    throw new UserError(`"${name}" is not the name of an image.`);
  try {
    return (await docker.getImage(name).inspect()).Id;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Pulls or builds the environment's image if the engine lacks it. */
export async function obtainImage(
  docker: Docker,
  environment: Environment,
  onProgress: (message: string) => void,
): Promise<{ name: string; id: string; fetched: boolean }> {
  const { task, build } = environment;
  const setting = `image under [environments.${JSON.stringify(task)}] in audit.toml`;
  const name = imageNameOf(environment);
  if (!name) throw new UserError(`${task} names no image. Set ${setting}.`);
  let id = await imageId(docker, name);
  if (id) return { name, id, fetched: false };
  try {
    onProgress(environment.image ? `pulling ${name}` : `building the image of ${task}`);
    if (environment.image) await pull(docker, name, onProgress);
    else await buildImage(docker, name, readTree(build as string), {});
    id = await imageId(docker, name);
    if (id) return { name, id, fetched: true };
    throw new Error('the engine does not have it afterwards');
  } catch (error) {
    const what = environment.image
      ? `The image ${name} of ${task} is not here and could not be pulled`
      : `${build} did not build`;
    throw new UserError(
      `${what}: ${messageOf(error).trim()}\nGet it with "docker pull" or "docker build", or set another ${setting}.`,
    );
  }
}

/** The image that a build context makes of a base image. It is built once for each pair. */
export async function obtainLayer(docker: Docker, base: string, context: FileTree): Promise<string> {
  const name = `rescore-layer:${shortDigest(digestOfValue([base, digestOfTree(context)]))}`;
  if (await imageId(docker, name)) return name;
  try {
    await buildImage(docker, name, context, { RESCORE_BASE: base });
    return name;
  } catch (error) {
    throw new UserError(`The verifier's Dockerfile did not build: ${messageOf(error)}`);
  }
}

async function pull(docker: Docker, name: string, onProgress: (message: string) => void): Promise<void> {
  const layers = new Map<string, { current: number; total: number }>();
  await follow(docker, await docker.pull(name), ({ id, status, progressDetail }) => {
    if (status !== 'Downloading' || !id) return;
    layers.set(id, { current: progressDetail?.current ?? 0, total: progressDetail?.total ?? 0 });
    const megabytes = (key: 'current' | 'total'): number =>
      Math.round([...layers.values()].reduce((sum, layer) => sum + layer[key], 0) / 1e6);
    onProgress(`pulling ${name}: ${megabytes('current')} of ${megabytes('total')} MB`);
  });
}

async function buildImage(
  docker: Docker,
  name: string,
  context: FileTree,
  buildargs: Record<string, string>,
): Promise<void> {
  const archive = Readable.from([await packTree(context)]);
  await follow(docker, await docker.buildImage(archive, { t: name, buildargs, forcerm: true }));
}

/** The engine reports a failed pull or build inside a successful response. */
function follow(
  docker: Docker,
  stream: NodeJS.ReadableStream,
  onEvent?: (event: ProgressEvent) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const finished = (error: Error | null, events: ProgressEvent[]): void => {
      const failure = error ?? events.find((event) => event.error)?.error;
      if (failure) reject(new Error(messageOf(failure)));
      else resolve();
    };
    docker.modem.followProgress(stream, finished, onEvent);
  });
}
