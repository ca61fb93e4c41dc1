import type { ScoredTrial } from '../../../scoring/outcomes.js';
import type { Ranking } from '../../../scoring/statistics/ranking.js';
import type { GroupStatistics } from '../../../scoring/statistics/statistics.js';
import type { ReportData } from '../data.js';

/** One group of systems, with what its tables and charts are called. */
export interface Scope {
  group: GroupStatistics;
  headline: Ranking;
  /** Empty where the audit has only this group. */
  label: string;
  /** A file's name. The first group has the plain one. */
  file(stem: string): string;
  title(subject: string, metric?: string): string;
}

export function scopesOf({ statistics: { groups, shared } }: ReportData): Scope[] {
  return [...groups, ...(shared ? [shared] : [])].map((group, index) => {
    const name = group === shared ? 'Shared tasks' : `Group ${group.name}`;
    const label = groups.length > 1 ? `${name}: ${group.extent}` : '';
    const headline = group.rankings[0] as Ranking;
    return {
      group,
      headline,
      label,
      file: (stem) =>
        index === 0 ? stem : `${stem}-${group === shared ? 'shared' : `group-${group.name.toLowerCase()}`}`,
      title: (subject, metric = headline.metric) =>
        `${subject}${metric === 'pass' ? '' : `, ${metric}`}${label && ` (${label})`}`,
    };
  });
}

/** Without the ranking on shared tasks, which is a view of the same trials. */
export function populationScopes(data: ReportData): Scope[] {
  return scopesOf(data).slice(0, data.statistics.groups.length);
}

export function trialsOf({ state }: ReportData, systems: readonly string[]): ScoredTrial[] {
  const wanted = new Set(systems);
  return state.population.filter(({ trial }) => wanted.has(trial.system));
}
