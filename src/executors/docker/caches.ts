import type Docker from 'dockerode';
import type { RunSpec } from '../../audit/run.js';
import { digestOfValue, shortDigest } from '../../support/digest.js';
import { digestOfTree } from '../../support/tree.js';
import { type ContainerSetting, OWNER_LABELS, runContainer } from './container.js';
import { imageId } from './images.js';

const REPOSITORY = 'rescore-cache';

/**
 * The image plus what a run leaves in one folder, and nothing else of that run. It is made once for each image and run.
 * Undefined unless the run exits with 0.
 */
export async function obtainCacheImage(
  docker: Docker,
  setting: ContainerSetting,
  spec: RunSpec,
  folder: string,
  signal?: AbortSignal,
): Promise<{ name: string; id: string } | undefined> {
  const recipe = [setting.image, setting.workdir ?? '', folder, { ...spec, files: digestOfTree(spec.files) }];
  const tag = shortDigest(digestOfValue(recipe));
  const name = `${REPOSITORY}:${tag}`;
  const keep = async (filled: Docker.Container): Promise<void> => {
    const fresh = await docker.createContainer({ Image: setting.image, Cmd: ['true'], Labels: OWNER_LABELS });
    try {
      await fresh.putArchive(await filled.getArchive({ path: folder }), { path: '/' });
      await fresh.commit({ repo: REPOSITORY, tag });
    } finally {
      await fresh.remove({ force: true, v: true }).catch(() => {});
    }
  };
  if (!(await imageId(docker, name))) await runContainer(docker, { ...setting, kept: { folder, keep } }, spec, signal);
  const id = await imageId(docker, name);
  return id ? { name, id } : undefined;
}
