import path from 'node:path';
import { groupBy } from '../../support/collections.js';
import { oncePer } from '../rule.js';
import { type Declared, declarationsIn } from './declarations.js';
import { type LexedLine, namesOn } from './lexer.js';
import type { Material } from './material.js';
import { moduleNeedsOf } from './modules.js';
import { callShapeOf } from './signatures.js';
import { spells, type Visible, wordsIn } from './visible.js';

/** Something that the reference declares and a hidden test uses. */
export interface NameNeed {
  declared: Declared;
  /** Its first use in each hidden file. */
  uses: LexedLine[];
}

const LONGEST_CALL = 10;
const MOCKING = /\b(patch|monkeypatch|spyOn|stub|[gsh][ea][ts]attr)\b/;

/** Whether or not the instruction gives them. */
export const nameNeedsOf = oncePer(find);

function find(material: Material): NameNeed[] {
  if (isTestedFromOutside(material)) return [];
  const tests = material.tests();
  const own = new Set(declarationsIn(tests).map(({ name, kind }) => `${isMember(kind)} ${name}`));
  const fresh = material.declared().filter(({ at }) => at.state === 'added');
  const usesByName = usesOf(new Set(fresh.flatMap(({ name, owner }) => [name, owner])), material.demanding());
  return fresh.flatMap((declared): NameNeed[] => {
    const { name, kind, owner, at } = declared;
    const all = (usesByName.get(name) ?? []).filter(({ line }) => familyOf(line.file) === familyOf(at.file));
    if (all.length === 0 || name.length < 2 || /^__|^(self|cls|main|init)$/.test(name)) return [];
    if (kind !== 'parameter' && own.has(`${isMember(kind)} ${name}`)) return [];
    // A member of a type that nobody names may only share its name with the one that the test uses.
    const isNamed = (type: string): boolean => usesByName.has(type) || spells(material.visible.instruction, type);
    if (owner && !isNamed(owner) && wordsIn(name).length < 2) return [];
    if (!isMember(kind) && all.some(({ code }) => bindsLocally(code, name))) return [];
    const isInCall = ({ file, line }: LexedLine): boolean =>
      (usesByName.get(owner ?? '') ?? []).some(
        ({ line: call }) => call.file === file && line >= call.line && line < call.line + LONGEST_CALL,
      );
    const uses = all.flatMap(({ code, line }) =>
      isUse(declared, code, line.file) && (kind !== 'parameter' || isInCall(line)) ? line : [],
    );
    const first = [...groupBy(uses, ({ file }) => file).values()].flatMap((lines) => lines.slice(0, 1));
    return first.length > 0 ? [{ declared, uses: first }] : [];
  });
}

/** The lines that have each of these names in their code, or in a string that says what to mock. */
function usesOf(
  names: ReadonlySet<unknown>,
  lines: readonly LexedLine[],
): Map<string, { code: string; line: LexedLine }[]> {
  const uses: { name: string; code: string; line: LexedLine }[] = [];
  for (const line of lines) {
    const mocked =
      line.strings.length > 0 && MOCKING.test(line.code) ? line.strings.filter((text) => /^[\w.]+$/.test(text)) : [];
    const code = line.code + mocked.map((text) => ` .${text}`).join('');
    for (const name of namesOn(code)) if (names.has(name)) uses.push({ name, code, line });
  }
  return groupBy(uses, ({ name }) => name);
}

/** Tests that import nothing of a program written from scratch can only run it. */
function isTestedFromOutside(material: Material): boolean {
  const isNew = ({ file, state }: LexedLine): boolean => state === 'added' && !/\.(go|rs|java)$/.test(file);
  return material.reference().every(isNew) && moduleNeedsOf(material).length === 0;
}

const isMember = (kind: Declared['kind']): boolean => kind === 'field' || kind === 'method' || kind === 'parameter';

const familyOf = (file: string): string => path.extname(file).replace(/^\.[cm]?[jt]sx?$/, '.js') || '.py';

/** `pattern` has `@` where the name stands. */
function holds(code: string, name: string, pattern: RegExp): boolean {
  return pattern.test(code.replace(/[\w$]+|@/g, (word) => (word === name ? '@' : word === '@' ? ' ' : word)));
}

function bindsLocally(code: string, name: string): boolean {
  const imports = /\b(require|import)\b/.test(code);
  return !imports && holds(code, name, /\b(const|let|var|as|for) @|^\s*([\w]+, )*@(, \w+)* :?= |\bdef \w+\(.*@/);
}

function isUse({ name, kind, at }: Declared, code: string, file: string): boolean {
  // Go lets only its own package use a name in lower case.
  if (
    at.file.endsWith('.go') &&
    /^[a-z]/.test(name) &&
    !path.dirname(file).endsWith(path.dirname(at.file).replace(/^\.$/, ''))
  )
    return false;
  if (kind === 'parameter') return holds(code, name, /(^\s*|[(,] ?)@=/);
  if (/\bnot hasattr|\bassertFalse\(hasattr/.test(code)) return false;
  if (kind === 'method' && !/\.py$/.test(file) && !/\bget /.test(at.code)) return holds(code, name, /(\.|::|->)@[(<]/);
  if (kind === 'method') return holds(code, name, /(\.|::|->)@/);
  if (kind === 'field') return holds(code, name, /(\.|::|->)@|(^\s*|[{,] ?)@:/);
  // After a dot, one plain word is more likely some object's member than the module's.
  return holds(code, name, isPlainWord(name) && !file.endsWith('.go') ? /(?<!\.)@(?![:=])/ : /(?<!\)\.)@(?![:=])|@::/);
}

/** Whether the reference changes how a function that the repository has must be called. */
export function changesCalls(declared: Declared, material: Material): boolean {
  const old = material
    .replaced()
    .find(({ name, owner, at }) => name === declared.name && owner === declared.owner && at.file === declared.at.file);
  const [before, after] = [old && callShapeOf(old), callShapeOf(declared)];
  return !!before && !!after && (before.takes.length !== after.takes.length || before.results !== after.results);
}

type NeededName = Pick<Declared, 'name'> & Partial<Pick<Declared, 'kind' | 'owner'>>;

const isPlainWord = (name: string): boolean => /^[a-z]+$/.test(name);

/** The sentence that gives a name. Prose has plain words for other reasons, so one must be spoken of as code. */
export function stating({ name, kind, owner }: NeededName, visible: Visible): string | undefined {
  return visible.sentencesWith(name).find((sentence) => {
    if (!isPlainWord(name)) return true;
    if (kind === 'parameter')
      return (
        spells(sentence, owner ?? '') ||
        /param|argument|keyword|kwarg/i.test(sentence) ||
        /\bfields\b/.test(sentence.slice(0, sentence.indexOf(name)))
      );
    const marks = [`${name}(`, `.${name}`, `${name}.py`, ...[...'`"\''].map((quote) => name + quote)];
    return (
      marks.some((mark) => sentence.includes(mark)) ||
      /function|method|field|attribute|propert|module|package/i.test(sentence)
    );
  });
}

/** For the same reason, a parameter of one word is looked for only among parameters. */
export function isInRepository({ name, kind }: NeededName, material: Material): boolean {
  if (kind !== 'parameter' || !isPlainWord(name)) return material.visible.baseHas(name);
  return material.replaced().some((old) => old.kind === kind && old.name === name);
}

/** The functions and types that only the reference has, and that a test's source uses. */
export function newNamesIn(source: string, material: Material): string[] {
  const fresh = material
    .declared()
    .filter(({ kind, at }) => at.state === 'added' && kind !== 'parameter' && kind !== 'field');
  return fresh.map(({ name }) => name).filter((name) => spells(source, name) && !material.visible.baseHas(name));
}
