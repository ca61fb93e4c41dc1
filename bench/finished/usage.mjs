// Loaded before a command, to report what the process has used when it ends.
import fs from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) process.on('exit', () => fs.writeSync(3, JSON.stringify(process.resourceUsage())));
