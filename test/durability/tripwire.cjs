// Loaded into a command with --require. It counts the command's calls to the disk, and trips at call TRIP_AT.
const fs = require('node:fs');

const { TRIP_AT, TRIP_TEARS } = process.env;
const { writeSync } = fs;
const TO_PARENT = 3;
const WRITES = ['writeFileSync', 'renameSync', 'mkdirSync', 'rmSync', 'truncateSync', 'fsyncSync'];
let calls = 0;

for (const name of [...WRITES, 'readFileSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    // Reads of the workspace count too, since a command that is repeated may write only to the index.
    const counts = WRITES.includes(name) || String(args[0]).startsWith(process.cwd());
    if (counts && ++calls === Number(TRIP_AT)) {
      if (!TRIP_TEARS) writeSync(TO_PARENT, 'tripped\n');
      else {
        if (name === 'writeFileSync') original(args[0], args[1].slice(0, args[1].length * Number(TRIP_TEARS)), args[2]);
        process.kill(process.pid, 'SIGKILL');
      }
    }
    return original(...args);
  };
}
process.on('exit', () => writeSync(TO_PARENT, `${calls}\n`));
