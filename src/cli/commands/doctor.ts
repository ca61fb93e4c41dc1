import { executorNamed, executorNames } from '../../executors/index.js';
import { defineCommand } from '../command.js';
import { emit, textTable } from '../output.js';

export default defineCommand(
  (parser) => parser.example('$0 doctor', 'See which executors work here'),
  async (args) => {
    const executors = await Promise.all(
      executorNames.map(async (name) => ({ name, ...(await (await executorNamed(name)).check()) })),
    );
    const rows = executors.map(({ name, available, detail }) => [name, available ? 'yes' : 'no', detail]);
    emit(args, { node: process.versions.node, executors }, () => [textTable(['Executor', 'Works', 'Detail'], rows)]);
  },
);
