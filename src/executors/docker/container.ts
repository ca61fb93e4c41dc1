import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type Docker from 'dockerode';
import type { RunOutput, RunSpec } from '../../audit/run.js';
import { isRunning, PID_SCOPE } from '../../support/leftovers.js';
import { limits } from '../../support/limits.js';
import { shellQuote } from '../../support/text.js';
import type { FileTree } from '../../support/tree.js';
import { CappedLog } from '../capped-log.js';
import { fileSizeLimit } from '../disk-watch.js';
import type { Attachment, Turn } from '../executor.js';
import { ownershipOf, packTree, unpackOutput } from '../tar.js';
import { type ContainerConnection, connectContainer, connectLog } from './attach.js';
import { watchContainerDisk } from './disk.js';
import { isNotFound } from './engine.js';
import { LOOPBACK_FILES, LOOPBACK_SYSCTLS, type LoopbackChoice, refusesLoopback } from './loopback.js';
import { watchUsage } from './usage.js';

const HOST_LABEL = 'rescore.host';
const PID_LABEL = 'rescore.pid';
const OWNER_LABELS: Record<string, string> = { [HOST_LABEL]: PID_SCOPE, [PID_LABEL]: String(process.pid) };

export interface ContainerSetting {
  image: string;
  /** Absent unless one was asked for. */
  platform?: string;
  workdir?: string;
  /** The engine refuses a limit above what it has. */
  engineCpus: number;
  loopback: LoopbackChoice;
  /** An extra writable folder, and a function that saves it after a run that exits with 0. */
  kept?: { folder: string; keep(container: Docker.Container): Promise<void> };
  /** For a shell. */
  attachment?: Attachment;
}

/** Files go in and out through the engine's API, so nothing of the host is mounted. */
export async function runContainer(
  docker: Docker,
  setting: ContainerSetting,
  spec: RunSpec,
  signal?: AbortSignal,
  turn?: Turn,
): Promise<RunOutput> {
  signal?.throwIfAborted();
  const ownLoopback = setting.loopback.byOurselves && !spec.network;
  const container = await docker.createContainer(optionsOf(setting, spec, ownLoopback));
  const kill = (): void => void container.kill().catch(() => {});
  let timer: NodeJS.Timeout | undefined;
  let passedLimit: 'timed-out' | 'out-of-disk' | undefined;
  const stopAs = (ending: typeof passedLimit) => (): void => {
    passedLimit ??= ending;
    kill();
  };
  let stopWatchingDisk: (() => void) | undefined;
  let stopWatching: ReturnType<typeof watchUsage> | undefined;
  let connection: ContainerConnection | undefined;
  try {
    const writable = [spec.outputFolder, ...(spec.writable ?? []), setting.kept?.folder].flatMap(
      (folder) => folder?.slice(1) ?? [],
    );
    const given = ownLoopback ? new Map([...spec.files, ...LOOPBACK_FILES]) : spec.files;
    await container.putArchive(await packTree(given, writable, ownershipOf(spec)), { path: '/' });
    await turn?.begin();
    signal?.throwIfAborted();
    const log = new CappedLog();
    connection = await (setting.attachment
      ? connectContainer(docker, container, setting.attachment)
      : connectLog(docker, container, log));
    await container.start();
    connection.started?.();
    stopWatching = watchUsage(container);
    signal?.addEventListener('abort', kill);
    signal?.throwIfAborted();
    timer = setTimeout(stopAs('timed-out'), spec.timeoutSeconds * 1000);
    stopWatchingDisk = watchContainerDisk(container, stopAs('out-of-disk'));

    await untilEnded(docker, container);
    clearTimeout(timer);
    stopWatchingDisk();
    const usage = stopWatching();
    await connection.drained;
    signal?.throwIfAborted();
    turn?.end();
    const [{ State: state }, files] = await Promise.all([container.inspect(), outputOf(container, spec.outputFolder)]);
    const stopped = passedLimit ?? (state.OOMKilled ? 'out-of-memory' : undefined);
    const ending = stopped ?? (state.ExitCode === 137 ? 'killed' : files ? 'exited' : 'output-too-large');
    if (ending === 'exited' && state.ExitCode === 0) await setting.kept?.keep(container);
    return { ending, exitCode: state.ExitCode, log: log.content(), files: files ?? new Map(), usage };
  } catch (error) {
    if (!ownLoopback || !refusesLoopback(error)) throw error;
    setting.loopback.byOurselves = false;
    return await runContainer(docker, setting, spec, signal, turn);
  } finally {
    connection?.close?.();
    stopWatching?.();
    stopWatchingDisk?.();
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
    // One that cannot be removed now is cleared by a later command.
    await container.remove({ force: true, v: true }).catch(() => {});
  }
}

/** The client's own `wait` never settles if the engine dies between its reply's headers and body. */
async function untilEnded({ modem }: Docker, { id }: Docker.Container): Promise<void> {
  const request = { path: `/containers/${id}/wait`, method: 'POST', isStream: true, statusCodes: { 200: true } };
  const reply = await new Promise<Readable>((resolve, reject) =>
    modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Readable))),
  );
  await finished(reply.resume());
}

/** A container that is never started, for its files. */
export function createIdle(
  docker: Docker,
  { image, platform }: Pick<ContainerSetting, 'image' | 'platform'>,
): Promise<Docker.Container> {
  return docker.createContainer({ Image: image, ...(platform && { platform }), Cmd: ['true'], Labels: OWNER_LABELS });
}

function optionsOf(
  { image, platform, workdir, engineCpus, attachment }: ContainerSetting,
  spec: RunSpec,
  ownLoopback: boolean,
): Docker.ContainerCreateOptions {
  const output = shellQuote(spec.outputFolder);
  const memory = spec.memoryMb && Math.round(spec.memoryMb * 1024 * 1024);
  return {
    Image: image,
    ...(platform && { platform }),
    Entrypoint: ['bash', '-c'],
    // The last line keeps bash as process 1, where it reaps orphans.
    Cmd: [
      `${attachment ? '' : 'exec 2>&1'}\n${fileSizeLimit()}\nrm -rf ${output}/* ${output}/.[!.]* || exit 125\n${spec.script}\nexit $?`,
    ],
    Env: Object.entries({ ...spec.env, RESCORE_ROOT: '' }).map(([name, value]) => `${name}=${value}`),
    ...(attachment && { OpenStdin: true, StdinOnce: true, AttachStdin: true, Tty: attachment === 'terminal' }),
    User: spec.user,
    WorkingDir: workdir,
    Labels: OWNER_LABELS,
    Healthcheck: { Test: ['NONE'] },
    ...(ownLoopback && { NetworkDisabled: true }),
    HostConfig: {
      NetworkMode: spec.network ? undefined : 'none',
      ...(ownLoopback && { Sysctls: LOOPBACK_SYSCTLS }),
      NanoCpus: spec.cpus && Math.round(Math.min(spec.cpus, engineCpus) * 1e9),
      Memory: memory,
      MemorySwap: memory,
      PidsLimit: limits.runProcesses,
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

async function outputOf(container: Docker.Container, folder: string): Promise<FileTree | undefined> {
  try {
    return await unpackOutput(await container.getArchive({ path: folder }));
  } catch (error) {
    if (isNotFound(error)) return new Map();
    throw error;
  }
}

/** Removes the containers of commands on this machine that were killed. */
export async function clearLeftovers(docker: Docker): Promise<void> {
  const ours = await docker.listContainers({ all: true, filters: { label: [`${HOST_LABEL}=${PID_SCOPE}`] } });
  const orphans = ours.filter((container) => !isRunning(Number(container.Labels[PID_LABEL])));
  await Promise.allSettled(orphans.map(({ Id }) => docker.getContainer(Id).remove({ force: true, v: true })));
}
