// Loaded before a command, to report what the process has used when it ends, and whenever it is asked.
import fs from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const report = () => fs.writeSync(3, `${JSON.stringify(process.resourceUsage())}\n`);
if (isMainThread && !process.send) process.on('exit', report).on('SIGUSR2', report);
