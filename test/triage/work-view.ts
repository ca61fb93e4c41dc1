// A trial with a trajectory and a reference, as the rules see it.
import { skimTrajectory } from '../../src/formats/harbor/trajectory.js';
import { patchOf } from '../support/synthetic/benchmark.js';
import { type Spec, viewOf } from './trial-view.js';

/** A shell command or a tool with its arguments, and what it printed. */
export type Call = [call: string | Record<string, unknown>, output?: string];

export interface WorkSpec extends Spec {
  calls?: Call[];
  reference?: Record<string, string>;
  /** Makes the trajectory too large to be parsed without a reason. */
  large?: boolean;
}

export async function workViewOf({ calls = [], reference, large, ...spec }: WorkSpec) {
  const steps = calls.map(([call, content = '']) => {
    const { tool = 'bash', ...given } = typeof call === 'string' ? { command: call } : call;
    return {
      source: 'agent',
      message: large ? 'Thinking. '.repeat(30_000) : '',
      tool_calls: [{ tool_call_id: 'a', function_name: tool, arguments: given }],
      observation: { results: [{ source_call_id: 'a', content }] },
    };
  });
  const text = JSON.stringify({ steps: [{ source: 'user', message: 'Do it.' }, ...steps] }, null, 2);
  const skimmed = skimTrajectory(Buffer.from(text));
  const view = await viewOf({ ...spec, trial: { files: { trajectory: 'trajectory.json' }, ...spec.trial } });
  const own = reference && { kind: 'patch', content: Buffer.from(patchOf(spec.repo ?? {}, reference)) };
  return Object.assign(view, {
    trajectoryGlance: () => ({ size: text.length, calls: () => skimmed.calls }),
    trajectory: skimmed.steps,
    reference: () => own,
  });
}
