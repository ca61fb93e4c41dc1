import { percent } from '../../scoring/rates.js';
import type { SystemStatistics } from '../../scoring/statistics/ranking.js';
import { type Chart, chart, colours, element, line, MARGIN, TOP, text, WIDTH } from './svg.js';

const [LEFT, RIGHT] = [WIDTH / 2 - 70, WIDTH / 2 + 70];

/** Each system's archived rank, joined to its corrected one. `systems` is in corrected order. */
export function rankChart(systems: readonly SystemStatistics[], name: string, title: string, remarks: string[]): Chart {
  const step = systems.length > 12 ? 19 : 28;
  const yOf = (position: number): number => TOP + 36 + position * step;
  const before = systems.toSorted((a, b) => (a.archived.rank ?? 0) - (b.archived.rank ?? 0));
  const rows = systems.flatMap((system, position) => {
    const moved = system.archived.rank !== system.corrected.rank;
    const colour = moved ? colours.corrected : colours.archived;
    const [from, to] = [yOf(before.indexOf(system)), yOf(position)];
    const end = (column: 'archived' | 'corrected', x: number, y: number, side: 1 | -1): string[] => {
      const { passes, trials, rank } = system[column];
      const anchor = side < 0 ? 'end' : undefined;
      return [
        element('circle', { cx: x, cy: y, r: 4, fill: colour }),
        text(x + side * 20, y, String(rank), { anchor: 'middle', bold: true, fill: colour }),
        text(x + side * 38, y, `${percent(passes, trials)}%`, { anchor, fill: colours.muted }),
        text(x + side * 94, y, system.system, { anchor, width: LEFT - 94 - MARGIN }),
      ];
    };
    return [
      line(LEFT, from, RIGHT, to, colour, { 'stroke-width': moved ? 2.5 : 1 }),
      ...end('archived', LEFT, from, -1),
      ...end('corrected', RIGHT, to, 1),
    ];
  });
  const parts = [
    text(LEFT + 4, TOP + 10, 'Archived', { anchor: 'end', bold: true }),
    text(RIGHT - 4, TOP + 10, 'Corrected', { bold: true }),
    ...rows,
  ];
  const method = 'A heavy line marks a change of rank. A change may be smaller than the sampling error.';
  return chart(name, title, { parts, bottom: yOf(systems.length - 1) + 18 }, [method, ...remarks]);
}
