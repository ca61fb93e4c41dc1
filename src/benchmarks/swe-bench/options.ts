import { schemaCheck } from '../../support/schema.js';
import type { ReadContext } from '../benchmark.js';

export interface Options {
  harness?: '2' | '3' | '4' | '5';
  instances?: 'rows' | 'archive';
  lists?: 'rows' | 'archive';
  network?: 'true' | 'false';
  timeout?: string;
}

const checkOptions = schemaCheck<Options>({
  type: 'object',
  additionalProperties: false,
  properties: {
    harness: { enum: ['2', '3', '4', '5'] },
    instances: { enum: ['rows', 'archive'] },
    lists: { enum: ['rows', 'archive'] },
    network: { enum: ['true', 'false'] },
    timeout: { type: 'string', pattern: '^[1-9][0-9]{0,5}$' },
  },
});

export function optionsOf({ options }: ReadContext): Options {
  return checkOptions(options, 'The options of a swe-bench source');
}
