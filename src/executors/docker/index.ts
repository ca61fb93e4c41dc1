import { messageOf, UserError } from '../../support/errors.js';
import type { Executor } from '../executor.js';
import { clearLeftovers, runContainer } from './container.js';
import { connect, noEngine } from './engine.js';
import { imageId, imageNameOf, obtainImage, obtainLayer } from './images.js';

/** For questions that must not hang on an engine that is down. */
const QUICK = { timeout: 5000 };

export function dockerExecutor(): Executor {
  let engineCpus: Promise<number> | undefined;

  const start = async (): Promise<number> => {
    const docker = connect();
    const info = await docker.info().catch((error) => Promise.reject(new UserError(noEngine(error))));
    await clearLeftovers(docker);
    return info.NCPU;
  };

  return {
    name: 'docker',

    async check() {
      try {
        const { Version, Os, Arch } = await connect(QUICK).version();
        return { available: true, detail: `engine ${Version} on ${Os}/${Arch}` };
      } catch (error) {
        return { available: false, detail: error instanceof UserError ? error.message : noEngine(error) };
      }
    },

    async identify(environment) {
      try {
        const name = imageNameOf(environment);
        return name && (await imageId(connect(QUICK), name));
      } catch {
        return undefined;
      }
    },

    async prepare(environment, onProgress = () => {}) {
      engineCpus ??= start();
      const setting = { engineCpus: await engineCpus, workdir: environment.workdir };
      const docker = connect();
      const { name, id } = await obtainImage(docker, environment, onProgress);
      return {
        resolved: { reference: name, digest: id, published: !environment.overridden && !!environment.image },
        async run(spec, signal) {
          try {
            // By id, so that a tag moved meanwhile cannot change what runs.
            const image = spec.layer ? await obtainLayer(docker, id, spec.layer) : id;
            return await runContainer(docker, { ...setting, image }, spec, signal);
          } catch (error) {
            if (signal?.aborted || error instanceof UserError) throw error;
            throw new UserError(`Docker could not run ${environment.task} in ${name}: ${messageOf(error).trim()}`);
          }
        },
      };
    },
  };
}
