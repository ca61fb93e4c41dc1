import type { Argv } from 'yargs';
import { onFirstUse } from '../support/on-first-use.js';

// Version 18 takes over 100 ms longer to start, and the ES module of version 17 wraps help in the middle of words.
const yargs = onFirstUse<(args: string[]) => Argv>('yargs/yargs');

export function newParser(args: string[] = []): Argv {
  return yargs()(args);
}
