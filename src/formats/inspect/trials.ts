import path from 'node:path';
import type { Task } from '../../audit/task.js';
import { type Submission, systemName, type Verdicts } from '../../audit/trial.js';
import { digestOfValue } from '../../support/digest.js';
import { asText, stringAt, valueAt } from '../../support/json.js';
import { count } from '../../support/text.js';
import type { ArchivedTrial, ReadContext } from '../format.js';
import { knownFacts } from '../shared/known-facts.js';
import { doubtsAbout } from './doubts.js';
import { editionFacts } from './editions.js';
import { scorerResult } from './grader.js';
import { headlineProblems } from './headline.js';
import { type InspectLog, readLogs } from './log.js';
import { type Metric, metricsOf, valueIn } from './metrics.js';
import { optionsOf } from './options.js';
import type { Sample } from './sample.js';
import { inspectTaskOf, isCodingTask, poser, taskIdOf } from './tasks.js';

const MESSAGE_LENGTH = 4000;

export async function* readTrials(context: ReadContext, tasks: readonly Task[]): AsyncGenerator<ArchivedTrial> {
  const options = optionsOf(context);
  const known = new Map(tasks.map((task) => [task.id, task]));
  for await (const log of readLogs(context)) {
    const warn = (reason: string, detail: string): void =>
      context.report({ level: 'warning', reason, place: log.location || path.basename(log.file), detail });
    for (const problem of headlineProblems(log, options.threshold)) context.report(problem);
    const metrics = metricsOf(log, options);
    const pose = poser(log, metrics, options.threshold);
    const edition = editionFacts(stringAt(log.header, 'eval', 'packages', 'inspect_ai'));
    if (context.options.patch_field && !log.samples.some(({ patch }) => patch !== undefined))
      warn('log in which no sample has the patch field', options.patchField);
    const scored = log.samples.filter((sample) => exclusionOf(sample, metrics) === undefined);
    for (const metric of metrics) {
      const unscored = scored.filter((sample) => valueIn(sample, metric) === undefined).length;
      if (unscored > 0)
        warn('scorer that left out samples which others scored', `${metric.label}: ${count(unscored, 'sample')}`);
      const most = scored.reduce((high, sample) => Math.max(high, valueIn(sample, metric) ?? 0), 0);
      if (most > 1 && context.options.threshold === undefined) {
        const detail = `${metric.label} reaches ${most}, yet 1 counts as a pass. Set the option threshold or scorer`;
        warn('scorer that gives points or counts, rather than a verdict', detail);
      }
    }

    for (const sample of log.samples) {
      const posed = pose(sample);
      const isCoding = isCodingTask(sample, known.get(sample.id));
      const trial = trialOf(log, sample, metrics, options.threshold);
      // A coding task's own evaluator names other tests than the scorer, and cannot grade a reply.
      yield isCoding
        ? {
            ...trial,
            task: sample.id,
            tests: undefined,
            submission: sample.patch === undefined ? undefined : trial.submission,
          }
        : { ...trial, task: taskIdOf(posed, known.get(posed.name)), facts: { ...trial.facts, ...edition } };
    }
  }
}

/** An unscored sample leaves Inspect's denominator, so it is no failure here either. */
function exclusionOf(sample: Sample, metrics: readonly Metric[]): string | undefined {
  if (sample.invalidated) return 'the sample was withdrawn';
  if (metrics.some((metric) => valueIn(sample, metric) !== undefined)) return undefined;
  return sample.error ? `error: ${sample.error.slice(0, 200)}` : 'the sample is unscored';
}

function submissionOf({ patch, completion }: Sample): Submission | undefined {
  if (patch !== undefined) return { kind: 'patch', content: Buffer.from(patch) };
  return completion === undefined ? undefined : { kind: 'text', content: Buffer.from(completion) };
}

function messageOf(sample: Sample, { scorer, label }: Metric): string {
  const { value, answer, explanation } = sample.scores.get(scorer) ?? {};
  const lines = [
    `${label} gave ${JSON.stringify(value)} for the target ${JSON.stringify(sample.target)}.`,
    answer && answer !== sample.completion && `Answer: ${answer}`,
    explanation !== sample.completion && explanation,
  ];
  return lines.filter(Boolean).join('\n').slice(0, MESSAGE_LENGTH);
}

function trialOf(
  log: InspectLog,
  sample: Sample,
  metrics: readonly Metric[],
  threshold: number,
): Omit<ArchivedTrial, 'task'> {
  const spec = valueAt(log.header, 'eval');
  const exclusion = exclusionOf(sample, metrics);
  const valued = exclusion ? [] : metrics.filter((metric) => valueIn(sample, metric) !== undefined);
  const passes = (metric: Metric): boolean => !exclusion && (valueIn(sample, metric) as number) >= threshold;
  const verdicts: Verdicts = Object.fromEntries(
    (exclusion ? metrics : valued).map((metric) => [metric.name, passes(metric) ? 'pass' : 'fail']),
  );

  const task = inspectTaskOf(log);
  const model = stringAt(spec, 'model') ?? 'unknown';
  const agent = stringAt(spec, 'solver');
  const effort =
    stringAt(log.header, 'plan', 'config', 'reasoning_effort') ??
    stringAt(spec, 'model_generate_config', 'reasoning_effort');
  // A retry keeps this id, and copies the samples that had finished.
  const run = stringAt(spec, 'task_id') ?? stringAt(spec, 'run_id') ?? path.parse(log.file).name;
  const version = stringAt(spec, 'packages', 'inspect_ai');
  const { epoch, limit, stopReason, inputTokens, outputTokens, costUsd } = sample;
  const facts = {
    ...{ agent, effort, epoch, limit, stopReason, inputTokens, outputTokens, costUsd },
    benchmarkVersion: `${task} ${asText(valueAt(spec, 'task_version') ?? 0)}${version ? `, inspect_ai ${version}` : ''}`,
    taskRevision: stringAt(spec, 'revision', 'commit'),
    ...(exclusion ? {} : doubtsAbout(sample, valued, passes)),
    scoreEdited: [...sample.scores.values()].some(({ edited }) => edited) || undefined,
  };
  return {
    name: `${task}_${sample.id}_epoch_${epoch}__${run.slice(0, 7)}`,
    fingerprint: digestOfValue([
      run,
      model,
      metrics.map((metric) => [metric.label, valueIn(sample, metric)]),
      exclusion,
    ]),
    // Each Inspect task is a benchmark of its own, and their scores must not be pooled.
    system: systemName(model, agent, effort, task),
    model,
    verdicts: metrics.length > 0 ? verdicts : { pass: 'fail' },
    exclusion,
    location: log.location,
    submission: submissionOf(sample),
    tests: exclusion
      ? undefined
      : valued.map((metric) => scorerResult(metric.name, passes(metric), messageOf(sample, metric))),
    files: {},
    facts: knownFacts(facts),
  };
}
