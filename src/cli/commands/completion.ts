import { defineCommand } from '../command.js';
import { newParser } from '../parser.js';

export default defineCommand(
  (parser) => parser.example('source <($0 completion)', 'Complete commands and flags in the shell that SHELL names'),
  async () => newParser().scriptName('rescore').showCompletionScript(),
);
