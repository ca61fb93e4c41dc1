import path from 'node:path';
import { isSamePath } from '../../messages/frames.js';
import { type AgentAction, failed, gitCallsIn } from './actions.js';

/** The last change that an agent made to a file. */
export interface AgentEdit {
  /** Its path or, where only a commit shows the change, a count such as `2 files`. */
  file: string;
  action: AgentAction;
  /** The commit that took it in. */
  commit?: AgentAction;
}

const WRITING_TOOL = /write|edit|create|replace|insert|patch/i;
const SCRIPT_WRITES = /\bopen\([^()\n]{1,200}, ?['"][wa]['"]|\.write_text\(|\bwriteFileSync\(/;
const OUTSIDE = /^(?:\/(?:tmp|var|dev|proc|logs|etc|usr|root\/\.\w+)(?:\/|$)|[~$&-])|[*$]/;
const SCRATCH =
  /(?:^|[/_.-])(?:reproduc|(?:repro|scratch|debug|tmp|temp)(?:[/_.\d-]|$))|\.(?:log|out|bak|orig|patch|diff)$/i;

/** The files of the repository that a call writes. */
export function writtenBy(action: AgentAction): string[] {
  const { tool, input, shell, place } = action;
  const patched = [...input.matchAll(/\*\*\* (?:Add|Update) File: ([^\s\\]+)/g)].map(([, file]) => file as string);
  const byTool = place && WRITING_TOOL.test(tool) && !/^command: (?:view|undo_edit)$/m.test(input) ? [place] : [];
  const byCode = /^code: /m.test(input) ? writtenByScript(input) : [];
  const files = [...patched, ...byTool, ...(shell ? writtenInShell(action) : byCode)];
  return files.length > 0 && failed(action) ? [] : files.filter((file) => !OUTSIDE.test(file) && !SCRATCH.test(file));
}

function writtenByScript(code: string): string[] {
  const named =
    SCRIPT_WRITES.test(code) && /(?:open\(|Path\(|FileSync\(|= ?)['"]([\w./-]{1,200}\.\w{1,5})['"]/.exec(code);
  return named ? named.slice(1) : [];
}

function writtenInShell({ shell, commands, input, output }: AgentAction): string[] {
  let folder = '';
  const files: string[] = [];
  for (const [program = '', ...words] of commands) {
    const add = (file: string | undefined): void => {
      if (file)
        files.push(file.startsWith('/') || !OUTSIDE.test(folder) ? path.posix.normalize(file) : `${folder}/${file}`);
    };
    const redirect = words.findIndex((word, at) => word.startsWith('>') && words[at - 1] !== '2');
    if (program === 'cd') folder = words[0] ?? '';
    else if (/^(?:cat|printf|echo)$/.test(program) && redirect >= 0) add(words[redirect + 1]);
    else if (program === 'tee' && /<<|printf|echo/.test(shell)) add(words.find((word) => !word.startsWith('-')));
    else if (/^(?:sed|perl)$/.test(program) && words.some((word) => /^-\w{0,3}i/.test(word))) add(words.at(-1));
    else if (program === 'str_replace_editor' && /^(?:create|str_replace|insert)$/.test(words[0] ?? '')) add(words[1]);
    else if (program === 'edit') add(/^\[File: (\S+)/.exec(output())?.[1]);
    else if (program === 'patch' || (program === 'git' && words[0] === 'apply' && !words.includes('--check')))
      for (const [, file] of input.matchAll(/^\+\+\+ b\/(\S+)/gm)) add(file);
    else if (/^(?:python[\d.]*|node)$/.test(program)) add(writtenByScript(input)[0]);
  }
  return files;
}

/** The edits that the agent had not taken back when it ended. */
export function standingEdits(actions: readonly AgentAction[]): AgentEdit[] {
  let edits: AgentEdit[] = [];
  let stashed: AgentEdit[] = [];
  const drop = (isGone: (edit: AgentEdit) => boolean): void => {
    edits = edits.filter((edit) => !isGone(edit));
  };
  const isNamed = ({ file }: AgentEdit, words: readonly string[]): boolean =>
    words.some((word) => {
      const named = path.posix.normalize(word).replace(/\/$/, '');
      const [stem = ''] = named.split('*');
      return (
        named === '.' || isSamePath(file, named) || `/${file}`.includes(stem === named ? `/${named}/` : `/${stem}`)
      );
    });
  for (const action of actions) {
    for (const file of writtenBy(action)) {
      drop((edit) => isSamePath(edit.file, file));
      edits.push({ file, action });
    }
    if (/^command: undo_edit$/m.test(action.input)) drop((edit) => isNamed(edit, [action.place ?? '']));
    for (const [program, ...words] of action.commands)
      if (program === 'rm' || program === 'mv') drop((edit) => isNamed(edit, words));
      else if (program === 'cp')
        drop((edit) =>
          isNamed(
            edit,
            words.slice(-1).filter((word) => word !== '.'),
          ),
        );
    for (const { verb, words } of gitCallsIn(action)) {
      if (verb === 'commit' && !/nothing (?:added )?to commit|no changes added|^fatal/m.test(action.output())) {
        const isUnexplained = edits.every(({ commit }) => commit) && !action.output().includes(' create mode ');
        const [, files] = /^ (\d+ files?) changed/m.exec(action.output()) ?? [];
        if (isUnexplained && files) edits.push({ file: files, action });
        for (const edit of edits) edit.commit ??= action;
        for (const [, file = ''] of action.output().matchAll(/^ create mode \d+ (.+)$/gm))
          if (!edits.some((edit) => isSamePath(edit.file, file))) edits.push({ file, action, commit: action });
      } else if (verb === 'stash' && /^(?:pop|apply)$/.test(words[0] ?? '')) edits.push(...stashed.splice(0));
      else if (verb === 'stash' && !/^(?:list|show|drop)$/.test(words[0] ?? '')) {
        stashed = edits.filter(({ commit }) => !commit);
        drop(({ commit }) => !commit);
      } else if (verb === 'revert' || (verb === 'reset' && words.includes('--hard')))
        drop(
          ({ commit }) =>
            !commit || words.some((word) => !word.startsWith('-') && (word !== 'HEAD' || verb === 'revert')),
        );
      else if (verb === 'clean') drop(({ commit }) => !commit);
      else if (/^(?:checkout|restore|rm|mv)$/.test(verb) && !words.includes('--staged'))
        drop((edit) => isNamed(edit, words));
    }
  }
  return edits;
}
