import type { LexedLine } from './lexer.js';
import { parametersOf } from './signatures.js';
import { spells } from './visible.js';

export interface Declared {
  name: string;
  kind: 'function' | 'type' | 'constant' | 'method' | 'field' | 'parameter';
  /** The type of a member, or the function of a parameter, where the lines show it. */
  owner?: string;
  at: LexedLine;
  /** What follows the name: a field's type, or a function's parameters and results. */
  rest: string;
  /** A function's lines, as far as they are shown. */
  body: LexedLine[];
}

interface OpenScope {
  indent: number;
  kind: 'type' | 'function' | 'constants';
  name?: string;
  body?: LexedLine[];
}

const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\(\w+\))?|public|protected|private|static|final|abstract|async|readonly|override|unsafe|get|set) )*`;
const NAME = String.raw`(?<name>[A-Za-z_$][\w$]*)`;
const starting = (source: string): RegExp => new RegExp(`^${MODIFIERS}${source}`);

const TYPE = starting(String.raw`(?:const |module\.exports = )?(?:class|interface|struct|enum|trait|type) ${NAME}`);
const IMPL = /^impl\b(?:<[^>]*>)? (?:\S+ for )?(\w+)/;
const FUNCTIONS = [
  new RegExp(String.raw`^func \((?:\w+ )?\*?(?<owner>\w+)[^)]*\) ${NAME}`),
  starting(String.raw`(?:const )?(?:func|def|fn|function\*?) (?:self\.)?${NAME}`),
  starting(String.raw`(?:const|let|var) ${NAME}(?= = (?:async )?(?:function\b|\(|<|\w+ =>))`),
  new RegExp(String.raw`^(?:module\.)?(?<owner>\w+)(?:\.prototype)?\.${NAME}(?= = (?:async )?(?:function\b|\(.*=>))`),
  new RegExp(String.raw`^(?:public|protected) (?:[\w<>[\],.?]+ ){1,5}${NAME}(?=\()`),
];
const METHOD = starting(`[*#]?${NAME}(?=[(<])`);
const FIELD = starting(String.raw`${NAME}(?=[?!]?:| =|,|$|\s+[\w*[])`);
const OWN_FIELD = new RegExp(String.raw`^(?:self|this)\.${NAME}(?=(?::[^=]+)? = )`);
const CONSTANT = starting(String.raw`(?:(?:const|let|var) |(?=\w+(?::[^=]+)? = ))${NAME}`);
const KEYWORDS =
  /^(if|else|elif|for|while|switch|case|catch|try|return|with|pass|raise|assert|from|import|super|constructor|await|_)$/;
const LONGEST_HEAD = { lines: 40, characters: 1000 };

/** What the lines declare outside functions, and the fields that methods set. It goes by indentation. */
export function declarationsIn(lines: readonly LexedLine[]): Declared[] {
  const all: Declared[] = [];
  let blocks: OpenScope[] = [];
  lines.forEach((at, index) => {
    if (at.state === 'heading' || at.file !== lines[index - 1]?.file) blocks = [];
    const code = at.code.trimStart();
    // Git drops the indentation of a heading.
    const indent = at.state === 'heading' && /\((self|cls)\b/.test(code) ? 4 : at.code.length - code.length;
    if (code === '' || /^[)\]]./.test(code)) return;
    while ((blocks.at(-1)?.indent ?? -1) >= indent) blocks.pop();
    const inner = blocks.at(-1);
    const type = blocks.findLast(({ kind }) => kind === 'type')?.name;
    const declare = (found: RegExpExecArray, kind: Declared['kind'], owner?: string): Declared => {
      const rest = headOf(code.slice(found[0].length), lines, index);
      const declared = { name: found.groups?.name ?? '', kind, owner, at, rest, body: [] };
      if (!KEYWORDS.test(declared.name)) all.push(declared);
      return declared;
    };

    const own = OWN_FIELD.exec(code);
    if (own) declare(own, 'field', type);
    if (inner?.body) {
      inner.body.push(at);
      return;
    }
    const signed = FUNCTIONS.reduce<RegExpExecArray | null>((found, pattern) => found ?? pattern.exec(code), null);
    // After a heading, a method can follow without the end of the one before it being shown.
    if (inner?.kind === 'function' && (!signed || !/\((self|cls)\b/.test(code))) return;
    const isMember = inner?.kind === 'type' && indent - inner.indent <= 4;
    const [named, implemented] = [TYPE.exec(code), IMPL.exec(code)?.[1]];
    const callable = signed ?? (isMember && !at.file.endsWith('.py') ? METHOD.exec(code) : null);
    if (named || implemented)
      blocks.push({ indent, kind: 'type', name: named ? declare(named, 'type').name : implemented });
    else if (callable) {
      const owner = callable.groups?.owner ?? type;
      const declared = declare(callable, owner || indent > 0 ? 'method' : 'function', owner);
      blocks.push({ indent, kind: 'function', body: at.state === 'heading' ? undefined : declared.body });
      if (at.file.endsWith('.py')) all.push(...keywordsOf(declared, lines.slice(index, index + LONGEST_HEAD.lines)));
    } else if (/^(const|var) \($/.test(code)) blocks.push({ indent, kind: 'constants' });
    else if (isMember || inner?.kind === 'constants' || indent === 0) {
      const found = (indent === 0 ? CONSTANT : FIELD).exec(code);
      if (found) declare(found, isMember ? 'field' : 'constant', isMember ? type : undefined);
    }
  });
  return all;
}

/** The rest of a declaration, joined up to where its round brackets close. */
function headOf(start: string, lines: readonly LexedLine[], index: number): string {
  const depthOf = (code: string): number => code.split('(').length - code.split(')').length;
  let [head, depth] = [start, depthOf(start)];
  for (let at = index + 1; depth > 0 && at < index + LONGEST_HEAD.lines && lines[index]?.state !== 'heading'; at++) {
    const next = lines[at];
    if (!next || next.state === 'heading') break;
    [head, depth] = [`${head} ${next.code.trim()}`, depth + depthOf(next.code)];
  }
  return head.trim().slice(0, LONGEST_HEAD.characters);
}

/** Python's callers can pass a parameter by its name. They call a constructor by the name of its class. */
function keywordsOf({ name, owner, rest }: Declared, head: readonly LexedLine[]): Declared[] {
  return (parametersOf(rest)?.parameters ?? []).flatMap((parameter): Declared[] => {
    const keyword = /^\w+/.exec(parameter)?.[0];
    const at = keyword && head.find(({ code }) => spells(code, keyword));
    const callee = /^__(init|new)__$/.test(name) ? owner : name;
    return keyword && at ? [{ name: keyword, kind: 'parameter', owner: callee, at, rest: '', body: [] }] : [];
  });
}

/** Such as "the field Policy.Cooldown". */
export function describe({ name, kind, owner }: Pick<Declared, 'name' | 'kind' | 'owner'>): string {
  if (kind === 'parameter') return `the parameter ${name}${owner ? ` of ${owner}` : ''}`;
  return `the ${kind} ${owner ? `${owner}.` : ''}${name}`;
}
