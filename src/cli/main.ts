#!/usr/bin/env node
const args = process.argv.slice(2);

// Loading the argument parser takes longer than Node's own start, and the overview does not need it.
if (args.length === 1 && ['--help', '-h', 'help'].includes(args[0] as string)) {
  console.log((await import('./overview.js')).overview());
} else {
  await (await import('./program.js')).runProgram(args);
}
