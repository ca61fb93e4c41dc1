import yargs from 'yargs';
import { defineCommand } from '../command.js';

export default defineCommand(
  (parser) => parser.example('source <($0 completion)', 'Complete commands and flags in the shell that SHELL names'),
  async () => yargs([]).scriptName('rescore').showCompletionScript(),
);
