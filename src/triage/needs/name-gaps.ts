import { HIDDEN } from '../../audit/task.js';
import { unique } from '../../support/collections.js';
import { sample } from '../../support/text.js';
import { requiredIn } from '../required.js';
import { type Declared, describe } from './declarations.js';
import { type LookupFailure, lookupFailuresOf } from './errors.js';
import type { FailedWork, Gap, Shortfall } from './gap.js';
import type { LexedLine } from './lexer.js';
import { moduleParts, placing } from './modules.js';
import { isInRepository, nameNeedsOf, stating } from './names.js';
import { callShapeOf, holderOf, parametersOf, signatureOf } from './signatures.js';
import { spells, type Visible } from './visible.js';

/** Names, import paths and signatures: those that an error names, and those without which a hidden file cannot compile. */
export async function nameGapsOf(attempt: FailedWork): Promise<Gap[]> {
  const gaps = lookupFailuresOf(attempt.view).flatMap((complaint): Gap[] => {
    const word = complaint.about === 'module' ? (moduleParts(complaint.name).at(-1) ?? '') : complaint.name;
    const use = attempt.material.tests().find((line) => line.code !== '' && spells(line.text, word));
    const found = use && complainedOf(complaint, word, attempt);
    if (!found) return [];
    const { file, line } = use;
    return [{ kind: 'name', ...found, evidence: { file, line, test: complaint.test, text: complaint.text } }];
  });
  const unbuilt = await unbuiltFiles(attempt);
  for (const { declared, uses } of unbuilt.size > 0 ? nameNeedsOf(attempt.material) : []) {
    const use = uses.find(({ file }) => unbuilt.has(file));
    const found = use && undeclared(declared, use.file, attempt);
    if (found) gaps.push({ kind: 'name', ...found, evidence: evidenceAt(use) });
  }
  return gaps;
}

const evidenceAt = ({ file, line, text }: LexedLine): Gap['evidence'] => ({ file, line, text: text.trim() });

/** The Go and Rust files none of whose tests gave a result. Verifiers often drop the compiler's errors. */
async function unbuiltFiles({ view }: FailedWork): Promise<Set<string>> {
  const { task, unrun } = view;
  const [silent, unbuilt] = [new Set(unrun), new Set<string>()];
  for (const file of unrun.length > 0 ? (task?.hidden ?? []) : []) {
    const tests = task && /\.(go|rs)$/.test(file.path) ? await requiredIn(task, file) : [];
    if (tests.length > 0 && tests.every(({ id }) => silent.has(id))) unbuilt.add(HIDDEN + file.path);
  }
  return unbuilt;
}

function complainedOf(
  complaint: LookupFailure,
  word: string,
  { material, declared }: FailedWork,
): Shortfall | undefined {
  const { about, name, owner, module } = complaint;
  const { visible } = material;
  const named = material
    .declared()
    .filter((one) => one.name === name && (one.kind === 'parameter') === (about === 'parameter'));
  const wanted = named.find((one) => one.owner === owner) ?? named[0];
  const own = declared().filter((one) => one.name === name && one.kind !== 'parameter');
  if (about === 'signature') {
    const sizeOf = ({ rest }: Declared): number | undefined => parametersOf(rest)?.parameters.length;
    if (wanted?.at.state !== 'added') return undefined;
    // The repository settles a signature that the reference keeps.
    if (material.replaced().some((old) => old.name === name && sizeOf(old) === sizeOf(wanted))) return undefined;
    const instead = own[0] && `has ${signatureOf(own[0])}`;
    return { needs: signatureOf(wanted), instead, stated: statingCall(name, visible) };
  }
  if (about === 'name' && own[0]) {
    if (!module) return owner && wanted?.owner ? misplaced(wanted, own, visible) : undefined;
    const place = module.replace(/^file:\/\//, '');
    const needs = `${name} to be exported by ${place}`;
    return wanted && { needs, instead: `has it in ${own[0].at.file}`, stated: placing(visible, name, place) };
  }
  const stated = stating(wanted ?? { name: word }, visible);
  const isIntroduced = material
    .reference()
    .some(({ state, code, file }) => state === 'added' && spells(about === 'module' ? `${file} ${code}` : code, word));
  // What the repository had is missing for some other reason.
  if (!stated && (!isIntroduced || isInRepository(wanted ?? { name: word }, material))) return undefined;
  if (!isIntroduced && material.reference().length > 0) return undefined;
  return { needs: about !== 'module' && wanted ? describe(wanted) : `the ${about} ${name}`, stated };
}

/** Compares a declaration of the reference with the submission's of that name. */
function undeclared(wanted: Declared, file: string, { material, declared }: FailedWork): Shortfall | undefined {
  const { name, kind, owner } = wanted;
  const { visible } = material;
  const [own, old] = [declared(), material.replaced()].map((all) => all.filter((one) => one.name === name)) as [
    Declared[],
    Declared[],
  ];
  const same = [...own, ...old].find((one) => isAlike(one, wanted));
  if (same) return misshapen(wanted, same, visible);
  if (declared().some((one) => one.kind === 'type' && one.name === owner && one.rest.startsWith('='))) return undefined;
  const namesOwner = !!owner && material.tests().some((line) => line.file === file && spells(line.code, owner));
  // The test may use the name on another of the reference's types, which the submission does have.
  const rivals = material.declared().filter((one) => one.name === name && one !== wanted);
  if (!namesOwner && rivals.some((rival) => [...own, ...old].some((one) => isAlike(one, rival)))) return undefined;
  if (own.length > 0 && (kind === 'field' || kind === 'method')) return misplaced(wanted, own, visible);
  const stated = stating(wanted, visible);
  const needs = describe(namesOwner || rivals.length === 0 ? wanted : { name, kind });
  return stated || !visible.baseHas(name) ? { needs, stated } : undefined;
}

function isAlike(a: Declared, b: Declared): boolean {
  const isMember = ({ kind }: Declared): boolean => kind === 'field' || kind === 'method';
  if (!isMember(a) || !isMember(b)) return isMember(a) === isMember(b);
  return a.kind === b.kind && (!a.owner || !b.owner || a.owner === b.owner);
}

/** A member that the submission has on another type, or as a method where a field is needed. */
function misplaced(wanted: Declared, own: readonly Declared[], visible: Visible): Shortfall | undefined {
  const { name, kind, owner = '' } = wanted;
  if (own.some((one) => isAlike(one, wanted))) return undefined;
  const onOwner = own.find((one) => one.owner === owner);
  const sort = kind === 'field' ? /field|attribut|propert|struct/i : /method|function|\w\(/i;
  const passage = visible.passagesWith(name).find((text) => spells(text, owner) && (!onOwner || sort.test(text)));
  const sentences = visible.sentencesWith(name).filter((sentence) => passage?.includes(sentence));
  const places = sample(unique(own.map((one) => one.owner ?? one.at.file)));
  return {
    needs: describe(wanted),
    instead: onOwner ? `has it as a ${onOwner.kind}` : `has it on ${places}`,
    stated: sentences.find((sentence) => spells(sentence, owner)) ?? sentences[0],
  };
}

/** A function that must be called in another way, or a field that holds its value in another way. */
function misshapen(wanted: Declared, own: Declared, visible: Visible): Shortfall | undefined {
  const { name, kind, rest } = wanted;
  const giving = (type: string): string | undefined => visible.sentencesWith(name).find((text) => text.includes(type));
  if (kind === 'field') {
    const [type = '', ownType = ''] = [rest, own.rest].map((text) => text.replace(/^: |,$| ""$/g, ''));
    if (holderOf(type) === holderOf(ownType) || rest.startsWith(',') || own.rest.startsWith(',')) return undefined;
    return {
      needs: `${describe(wanted)} as ${type}`,
      instead: `has ${ownType}`,
      stated: giving(holderOf(type) || ` ${type}`),
    };
  }
  const [ours, theirs] = [callShapeOf(wanted), callShapeOf(own)];
  if (!ours || !theirs) return undefined;
  const shortfall = { needs: signatureOf(wanted), instead: `has ${signatureOf(own)}` };
  if (ours.takes.length !== theirs.takes.length || ours.results !== theirs.results)
    return { ...shortfall, stated: statingCall(name, visible) };
  const type = ours.takes.find((one, index) => holderOf(one) !== holderOf(theirs.takes[index] ?? ''));
  return type === undefined ? undefined : { ...shortfall, stated: giving(type) };
}

const statingCall = (name: string, visible: Visible): string | undefined =>
  visible.sentencesWith(name).find((sentence) =>
    sentence
      .split(`${name}(`)
      .slice(1)
      .some((rest) => !rest.startsWith(')')),
  );
