// Joins the command's modules into a few files. Node loads each file by itself, which was half the time of a short command.
// The library stays as the compiler wrote it.
import fs from 'node:fs';
import { build } from 'vite';

fs.rmSync('dist/command', { recursive: true, force: true });
await build({
  configFile: false,
  logLevel: 'warn',
  ssr: { external: true },
  build: {
    ssr: true,
    target: 'node20',
    emptyOutDir: false,
    rolldownOptions: {
      // The last two are started by their names, from the folder of the module that starts them.
      input: ['dist/cli/main.js', 'dist/web/triage-worker.js', 'dist/formats/harbor/report-thread.js'],
      output: {
        entryFileNames: ({ name }) => (name === 'main' ? 'cli/main.js' : 'command/[name].js'),
        chunkFileNames: 'command/[name]-[hash].js',
        // One file holds these and all that they import, which most other commands need too.
        codeSplitting: { groups: [{ name: 'core', test: /dist.cli.(program|commands.score|commands.status)\.js$/ }] },
      },
    },
  },
});
fs.chmodSync('dist/cli/main.js', 0o755);
