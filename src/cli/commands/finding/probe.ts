import { defineCommand } from '../../command.js';

// TODO: placeholder.
export default defineCommand(
  (parser) => parser,
  async () => false,
);
