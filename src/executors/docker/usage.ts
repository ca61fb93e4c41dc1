import type Docker from 'dockerode';
import type { Usage } from '../../audit/run.js';
import { usageMeter } from '../usage.js';

const SECONDS_BETWEEN_SAMPLES = 2;

/**
 * Samples a container that has just started. The returned function stops sampling and gives the usage, or undefined for
 * a very short run.
 */
export function watchUsage(container: Docker.Container): () => Usage | undefined {
  const meter = usageMeter();
  let usage: Usage | undefined;
  const sample = async (): Promise<void> => {
    const { cpu_stats: cpu, memory_stats: memory } = await container.stats({ stream: false, 'one-shot': true });
    if (!memory.usage) return;
    // File cache that the kernel can drop does not count as used memory. Its key depends on the version of cgroups.
    const droppable = memory.stats?.total_inactive_file ?? memory.stats?.inactive_file ?? 0;
    usage = meter({ cpuNanoseconds: cpu.cpu_usage.total_usage, memoryBytes: memory.usage - droppable });
  };
  const timer = setInterval(() => sample().catch(() => {}), SECONDS_BETWEEN_SAMPLES * 1000);
  return () => {
    clearInterval(timer);
    return usage;
  };
}
