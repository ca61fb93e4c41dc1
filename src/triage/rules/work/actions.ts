import type { TrajectoryStep } from '../../../formats/format.js';
import type { SuggestionEvidence } from '../../../review/suggestion.js';
import { oneLine } from '../../../support/text.js';
import type { TrialView } from '../../rule.js';

/** One call of a tool, whatever the agent calls its tools. */
export interface AgentAction {
  /** Counted from 1. */
  step: number;
  tool: string;
  input: string;
  output(): string;
  /** What it gave to a shell, without the bodies of here-documents. Empty for any other tool. */
  shell: string;
  /** The simple commands in that, each as words. */
  commands: string[][];
  /** The file or address that another tool was given. */
  place?: string;
}

/** Up to this size, parsing a trajectory costs little more than deciding whether to. */
const SMALL_BYTES = 200_000;

const SHELL_ARGUMENT = /^(?:command|cmd|commands|keystrokes|script): /m;
const PLACE_ARGUMENT = /^(?:file_path|filePath|absolute_path|path|file|filename|url): (.+)/m;
const EDITOR_COMMAND = /^command: (?:view|create|str_replace|insert|undo_edit)$/m;
const OTHER_ARGUMENT = /\n(?:description|timeout|duration|workdir|run_in_background): /;

const FAILED =
  /No such file|does not exist|Permission denied|not found|cannot (?:open|access|stat)|^(?:fatal|error)\b|tool_use_error|No replacement was performed|Read-only file system|edit has introduced/im;

/** The calls of a trajectory. A large one is parsed only if `mayMatter`, which may look at the bytes of its calls. */
export function actionsOf(view: TrialView, mayMatter: (calls: () => Buffer) => boolean): AgentAction[] {
  const glance = view.trajectoryGlance();
  if (!glance || (glance.size > SMALL_BYTES && !mayMatter(glance.calls))) return [];
  return view.trajectory()?.flatMap(actionsIn) ?? [];
}

function actionsIn({ calls }: TrajectoryStep, index: number): AgentAction[] {
  // An agent that types into a terminal gets one screen for all the calls of a step.
  const screen = calls.find(({ input }) => input === '');
  return calls
    .filter(({ input }) => input !== '')
    .map((call) => {
      const { name, input } = call;
      const shell = shellIn(input);
      const place = shell ? undefined : PLACE_ARGUMENT.exec(input)?.[1]?.trim();
      return {
        step: index + 1,
        tool: name,
        input,
        output: () => call.output || (screen?.output ?? ''),
        shell,
        commands: commandsIn(shell),
        place,
      };
    });
}

function shellIn(input: string): string {
  const named = SHELL_ARGUMENT.exec(input);
  const place = PLACE_ARGUMENT.exec(input);
  if (!named || (place && place.index < named.index) || EDITOR_COMMAND.test(input)) return '';
  const [command = ''] = input.slice(named.index + named[0].length).split(OTHER_ARGUMENT, 1);
  return withoutHereDocuments(lastWordOf(command));
}

/** Some agents give a command as a list, such as `["bash", "-lc", "ls"]`. */
function lastWordOf(command: string): string {
  if (!command.startsWith('["')) return command;
  try {
    const words: unknown[] = JSON.parse(command);
    return /^-\w*c$/.test(String(words[1])) ? String(words.at(-1)) : words.join(' ');
  } catch {
    return command;
  }
}

function withoutHereDocuments(command: string): string {
  let end: string | undefined;
  const kept = command.split('\n').filter((line) => {
    const isBody = end !== undefined;
    // SWE-agent's editor takes its text in the same way.
    if (!isBody) end = /^edit \d+:\d+/.test(line) ? 'end_of_edit' : /<<-? ?['"]?([A-Za-z_]\w*)/.exec(line)?.[1];
    else if (line.trim() === end) end = undefined;
    return !isBody;
  });
  return kept.join('\n');
}

/** Quotes are taken off, and keep a word together. */
function commandsIn(shell: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of shell.match(/(?:'[^']*'|"[^"]*"|[^\s;&|<>'"]+)+|>>?|[;&|\n]/g) ?? []) {
    if (';&|\n'.includes(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/['"]/g, ''));
  }
  return commands.filter((words) => words.length > 0);
}

/** The subcommand and arguments of each call of git. */
export function gitCallsIn({ shell, commands }: AgentAction): { verb: string; words: string[] }[] {
  return (shell.includes('git') ? commands : []).flatMap((words) => {
    let at = words.findIndex((word) => /^(?:\$?\()?git$/.test(word)) + 1;
    if (at === 0) return [];
    while (words[at]?.startsWith('-')) at += /^-[Cc]$/.test(words[at] as string) ? 2 : 1;
    const redirect = words.findIndex((word) => word.startsWith('>'));
    return { verb: words[at] ?? '', words: words.slice(at + 1, redirect < 0 ? undefined : redirect) };
  });
}

/** Only the first lines are read, since the rest may be a file's own text. */
export function failed({ output }: AgentAction): boolean {
  return FAILED.test(output().slice(0, 300).split('\n', 2).join('\n'));
}

export function stepText({ step, tool, shell, place }: AgentAction): string {
  const text = oneLine(shell || `${tool} ${place ?? ''}`);
  return `step ${step}: ${text.length > 200 ? `${text.slice(0, 200)}…` : text}`;
}

export function evidenceOf({ trial }: TrialView, action: AgentAction): SuggestionEvidence {
  return { file: trial.files.trajectory, text: stepText(action) };
}
