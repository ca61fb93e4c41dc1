import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';
import { type Count, rateOf, total } from './counts.js';

export interface Resampling {
  seed: number;
  resamples: number;
}

/**
 * For each system, the share of resamples in which it takes each rank. `systems[s][t]` is a system's count on a task.
 * Each resample uses the same tasks for all systems, and tied systems share their ranks equally.
 */
export function rankProbabilities(systems: readonly (readonly Count[])[], { seed, resamples }: Resampling): number[][] {
  const random = mersenne(seed);
  const draw = new Int32Array(systems[0]?.length ?? 0);
  const entrants = systems.map((counts) => ({
    passes: Int32Array.from(counts, ({ passes }) => passes),
    trials: Int32Array.from(counts, ({ trials }) => trials),
    observed: rateOf(total(counts)),
    rate: 0,
    places: systems.map(() => 0),
  }));
  const order = [...entrants];
  for (let resample = 0; resample < resamples; resample++) {
    for (let slot = 0; slot < draw.length; slot++) draw[slot] = uniformInt(random, 0, draw.length - 1);
    for (const entrant of entrants) {
      let passes = 0;
      let trials = 0;
      for (let slot = 0; slot < draw.length; slot++) {
        const task = draw[slot] as number;
        passes += entrant.passes[task] as number;
        trials += entrant.trials[task] as number;
      }
      // A draw may hold only tasks on which all of this system's trials were excluded.
      entrant.rate = trials > 0 ? passes / trials : entrant.observed;
    }
    award(order.sort((a, b) => b.rate - a.rate));
  }
  return entrants.map(({ places }) => places.map((times) => times / resamples));
}

function award(order: readonly { rate: number; places: number[] }[]): void {
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (order[end]?.rate === order[start]?.rate) end++;
    for (const { places } of order.slice(start, end)) {
      for (let place = start; place < end; place++) places[place] = (places[place] as number) + 1 / (end - start);
    }
  }
}
