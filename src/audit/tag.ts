import type { Static } from 'typebox';

export const TAGS = ['defect', 'ambiguity', 'none'] as const;
export type Tag = (typeof TAGS)[number];

export const REVIEWER_KINDS = ['human', 'model'] as const;
export type ReviewerKind = (typeof REVIEWER_KINDS)[number];

export const TAG_VERSION = 1;

export const tagRecordSchema = {
  type: 'object',
  required: ['version', 'id', 'at', 'reviewer', 'kind', 'trial'],
  properties: {
    version: { type: 'integer', minimum: 1 },
    id: { type: 'string', minLength: 1 },
    at: { type: 'string', pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$' },
    reviewer: { type: 'string', minLength: 1 },
    kind: { enum: REVIEWER_KINDS },
    trial: { type: 'string', minLength: 1 },
    tag: { enum: TAGS },
    undoes: { type: 'string', description: 'The id of a record by the same reviewer, which no longer counts.' },
    submission: { type: 'string', description: 'The digest of what was judged. The tag lapses if it changes.' },
    tests: { type: 'array', items: { type: 'string' }, description: 'The tests that it is about; all if absent.' },
    ruling: { type: 'boolean', description: 'An adjudication, which outranks other tags.' },
    finding: { type: 'string' },
    note: { type: 'string' },
    quotes: {
      type: 'array',
      items: {
        type: 'object',
        required: ['file', 'text'],
        properties: { file: { type: 'string' }, text: { type: 'string' } },
      },
    },
  },
} as const;

/** One line of `tags/<reviewer>.jsonl`. It has either `tag` or `undoes`. */
export type TagRecord = Static<typeof tagRecordSchema>;
