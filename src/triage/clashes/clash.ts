import type { TaskView } from '../rule.js';
import type { SourceFile } from '../sources.js';

/** One name that a hidden file and one of the submission's both claim. */
export interface Clash {
  name: string;
  /** Whether the name is declared in the files, or is the name of the files themselves. */
  of: 'declaration' | 'file';
  hidden: { file: SourceFile; line?: number };
  submitted: { file: SourceFile; line?: number };
}

/** Finds one language's clashes. `submitted` holds only files that no hidden file replaces. */
export type ClashFinder = (task: TaskView, submitted: readonly SourceFile[]) => Clash[] | Promise<Clash[]>;
