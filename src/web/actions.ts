import type { Static } from 'typebox';
import { tagRecordSchema } from '../audit/tag.js';
import { addControl } from '../corrections/control-writer.js';
import {
  acceptFinding,
  CONTROL_FOLDERS,
  createFinding,
  type Finding,
  findFinding,
  findingSchema,
  setFinding,
} from '../corrections/finding.js';
import { deleteFinding, removeStep, renameFinding, withdrawFinding } from '../corrections/finding-life.js';
import { schemaCheck } from '../support/schema.js';
import { saveEdit } from './editing.js';
import { checkSeen, fieldsChanged, reverse, reversible } from './finding-changes.js';
import { annotate, saveTags, saveVoids, withdraw } from './marks.js';
import type { ServedAudit } from './served-audit.js';

/** Checks a request's body, which may hold no key but those named. */
function action<const Required extends object, const Optional extends object, Result>(
  required: Required,
  optional: Optional,
  perform: (body: Fields<Required> & Partial<Fields<Optional>>) => Result,
): (body: unknown) => Result {
  const properties = { ...required, ...optional };
  const schema = { type: 'object', additionalProperties: false, required: Object.keys(required), properties };
  const check = schemaCheck<Parameters<typeof perform>[0]>(schema);
  return (body) => perform(check(body, 'The request'));
}

type Fields<Schemas> = { [Key in keyof Schemas]: Schemas[Key] extends object ? Static<Schemas[Key]> : never };

export function actionsOf(served: ServedAudit) {
  const { audit } = served;
  const text = { type: 'string' } as const;
  const trials = { type: 'array', items: text, minItems: 1, uniqueItems: true } as const;
  const { tag, void: because, note, finding, tests, ruling, quotes } = tagRecordSchema.properties;
  const { title, kind, direction, explanation, clarification } = findingSchema.properties;
  const texts = { type: 'array', items: text } as const;
  const table = { type: 'object' } as const;
  const found = (body: { finding: string }): Finding => findFinding(audit, body.finding);
  const changing = (body: { finding: string; seen?: string }, change: (before: Finding) => Finding) => {
    const before = found(body);
    checkSeen(before, body.seen);
    const after = change(before);
    return { status: after.status, ...fieldsChanged(before, after) };
  };
  return {
    tag: action({ trials, tag }, { note, finding, tests, ruling, quotes }, (body) => saveTags(served, body)),
    void: action({ trials, because }, { note, ruling }, (body) => saveVoids(served, body)),
    annotate: action({ trials: { ...trials, maxItems: 1 } }, { note, finding, quotes }, (body) =>
      annotate(served, body),
    ),
    undo: action({ trials }, { of: { enum: ['tag', 'void'] }, records: texts }, (body) =>
      withdraw(served, body.trials, body.of, body.records),
    ),
    start: action({ task: text, name: text, title, kind }, { direction, explanation, clarification }, (body) => {
      const made = createFinding(audit, body.task, body.name, { ...body, drafted_by: served.drafter });
      return { id: made.id, ...reversible(made, { was: 'absent' }) };
    }),
    edit: action({ finding, file: text, digest: text, text }, { others: texts }, async (body) => {
      const before = found(body);
      const digest = await saveEdit(audit, before, body, !!body.others?.length);
      const after = found(body);
      return { steps: after.steps.length, digest, ...fieldsChanged(before, after) };
    }),
    unstep: action({ finding, step: { type: 'integer' } }, { seen: text }, (body) =>
      changing(body, (one) => removeStep(one, body.step)),
    ),
    accept: action({ finding }, { seen: text }, (body) => changing(body, acceptFinding)),
    withdraw: action({ finding }, {}, (body) => changing(body, withdrawFinding)),
    set: action({ finding }, { title, kind, direction, explanation, clarification }, ({ finding, ...fields }) =>
      changing({ finding }, (one) => setFinding(one, fields)),
    ),
    rename: action({ finding, name: text }, {}, (body) => {
      const before = found(body);
      return reversible(renameFinding(audit, before, body.name), { name: before.id });
    }),
    delete: action({ finding }, {}, (body) => reversible(deleteFinding(found(body)), { was: 'present' })),
    control: action({ finding, trial: text, role: { enum: CONTROL_FOLDERS } }, {}, async (body) =>
      reversible(found(body), { control: (await addControl(audit, found(body), body)).name }),
    ),
    restore: action(
      { finding },
      { was: { enum: ['absent', 'present'] }, name: text, control: text, before: table, after: table },
      (body) => {
        reverse(audit, body);
        return { restored: body.finding };
      },
    ),
    experiment: action({ kind: { enum: ['try', 'diagnose', 'answer'] }, trial: text }, { finding }, (body) =>
      served.runner.experiment(body, served.drafter),
    ),
    run: action({ task: text }, {}, (body) => served.runner.start(body.task)),
    stop: action({}, {}, () => served.runner.stop().then(() => ({ status: served.runner.status }))),
  };
}
