import { randomBytes } from 'node:crypto';
import type { V1Job } from '@kubernetes/client-node';
import type { KubernetesSettings } from '../../audit/settings.js';
import { digestOf, shortDigest } from '../../support/digest.js';
import { PID_SCOPE } from '../../support/leftovers.js';
import { limits } from '../../support/limits.js';

export const CONTAINER = 'run';
export const JOB_LABEL = 'rescore.job';
export const HOST_LABEL = 'rescore.host';
export const PID_LABEL = 'rescore.pid';
export const COMMAND_LABEL = 'rescore.command';
export const NO_NETWORK: Record<string, string> = { 'rescore.network': 'none' };

/** For a pod that has a node to get its image and start. */
export const PULL_SECONDS = 1800;
/** For files to go in, and again to come out. */
export const TRANSFER_SECONDS = 900;

export const OWNER = {
  // Hashed, since a host name can be too long for a label. The user is included, since two users of a host cannot see
  // each other's containers.
  [HOST_LABEL]: shortDigest(digestOf(`${process.getuid?.()}@${PID_SCOPE}`)),
  [PID_LABEL]: String(process.pid),
  // A later command can get the same process id.
  [COMMAND_LABEL]: randomBytes(6).toString('hex'),
};

export interface PodRequest {
  task: string;
  image: string;
  workdir?: string;
  /** Otherwise it runs as the image's user. */
  asRoot?: boolean;
  network: boolean;
  cpus?: number;
  memoryMb?: number;
  timeoutSeconds: number;
}

/** A Job whose pod only waits. The work is executed in it, so nothing of a task or a submission is stored in the cluster. */
export function jobOf(name: string, request: PodRequest, settings: KubernetesSettings): V1Job {
  const labels = { 'app.kubernetes.io/name': 'rescore', ...OWNER, [JOB_LABEL]: name };
  const lifetime = Math.ceil(request.timeoutSeconds) + 2 * TRANSFER_SECONDS;
  const resources = {
    ...(request.cpus && { cpu: `${Math.ceil(request.cpus * 1000)}m` }),
    ...(request.memoryMb && { memory: `${Math.ceil(request.memoryMb)}Mi` }),
  };
  return {
    metadata: { name, labels, annotations: { 'rescore.task': request.task } },
    spec: {
      // A new pod would lack the files, so rescore makes a new Job instead.
      backoffLimit: 0,
      // With the deadline below, this removes the Job if rescore is killed before it can.
      ttlSecondsAfterFinished: 300,
      template: {
        metadata: {
          labels: { ...labels, ...(!request.network && NO_NETWORK) },
          annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' },
        },
        spec: {
          restartPolicy: 'Never',
          activeDeadlineSeconds: PULL_SECONDS + lifetime,
          terminationGracePeriodSeconds: 1,
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          nodeSelector: settings.node_selector,
          runtimeClassName: settings.runtime_class,
          imagePullSecrets: settings.image_pull_secrets?.map((secret) => ({ name: secret })),
          containers: [
            {
              name: CONTAINER,
              image: request.image,
              imagePullPolicy: 'IfNotPresent',
              // The builtin `read` waits without a child process, which a run could kill.
              command: ['bash', '-c', `read -t ${lifetime}; exit 0`],
              stdin: true,
              workingDir: request.workdir,
              resources: {
                // Without a request of its own, the whole limit on disk would be reserved.
                requests: { ...resources, 'ephemeral-storage': '0' },
                limits: { ...resources, 'ephemeral-storage': String(limits.runDiskBytes) },
              },
              securityContext: {
                ...(request.asRoot && { runAsUser: 0 }),
                capabilities: { drop: ['NET_RAW'] },
                seccompProfile: { type: 'RuntimeDefault' },
              },
            },
          ],
        },
      },
    },
  };
}
