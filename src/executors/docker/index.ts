import { UserError } from '../../support/errors.js';
import type { Capacity, Executor } from '../executor.js';
import { clearLeftovers } from './container.js';
import { chosenEndpoint } from './endpoint.js';
import { connect, noEngine } from './engine.js';
import { digestOfImage, imageNameOf, obtainImage, platformOf, withRunnerImage } from './images.js';
import { findImage, isForPlatform } from './inspect.js';
import { type LoopbackChoice, loopbackChoiceFor } from './loopback.js';
import { dockerSandbox } from './sandbox.js';

/** For requests that must not hang when the engine is down. */
const QUICK = { timeout: 5000 };

export function dockerExecutor(): Executor {
  let started: ReturnType<typeof start> | undefined;
  /** For each image that this executor fetched or built, the sandboxes that use it. */
  const holders = new Map<string, Set<object>>();

  const start = async (): Promise<{ capacity: Capacity; loopback: LoopbackChoice }> => {
    const docker = connect();
    const info = await docker.info().catch((error) => Promise.reject(new UserError(noEngine(error))));
    await clearLeftovers(docker);
    return { capacity: { cpus: info.NCPU, memoryMb: info.MemTotal / 2 ** 20 }, loopback: loopbackChoiceFor(info) };
  };

  return {
    name: 'docker',

    async check() {
      try {
        const { Version, Os, Arch } = await connect(QUICK).version();
        const { context } = chosenEndpoint();
        return {
          available: true,
          detail: `engine ${Version} on ${Os}/${Arch}${context ? `, context ${context}` : ''}`,
        };
      } catch (error) {
        return { available: false, detail: error instanceof UserError ? error.message : noEngine(error) };
      }
    },

    async identify(environment) {
      try {
        const docker = connect(QUICK);
        const name = imageNameOf(await withRunnerImage(docker, environment));
        const image = name ? await findImage(docker, name) : undefined;
        const platform = platformOf(environment);
        return image && (image.sharesId || isForPlatform(image, platform)) ? digestOfImage(image, platform) : undefined;
      } catch {
        return undefined;
      }
    },

    async prepare(asked, onProgress = () => {}) {
      started ??= start();
      const { capacity, loopback } = await started;
      const docker = connect();
      const environment = await withRunnerImage(docker, asked);
      const image = await obtainImage(docker, environment, onProgress);
      const { name, id, fetched, registryDigest } = image;
      const platform = platformOf(environment);
      if (fetched && !holders.has(name)) holders.set(name, new Set());
      const holder = {};
      holders.get(name)?.add(holder);
      return dockerSandbox(docker, {
        task: environment.task,
        resolved: {
          reference: name,
          digest: digestOfImage(image, platform),
          registryDigest: environment.image ? registryDigest : undefined,
          platform: platform ?? image.platform,
          published: !environment.overridden && !!environment.image,
        },
        base: image,
        platform,
        capacity,
        // By id, so that a tag moved meanwhile cannot change what runs.
        image: id,
        workdir: environment.workdir,
        engineCpus: capacity.cpus,
        loopback,
        derived: new Set(),
        async letGo() {
          const own = holders.get(name);
          if (own?.delete(holder) && own.size === 0) await Promise.allSettled([docker.getImage(name).remove()]);
        },
      });
    },
  };
}
