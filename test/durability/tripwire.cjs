// Loaded into a command with --require. It counts the command's writes, and trips at the one that TRIP_AT names.
const fs = require('node:fs');

const { TRIP_AT, TRIP_TEARS } = process.env;
const { writeSync } = fs;
const TO_PARENT = 3;
let writes = 0;

for (const name of ['writeFileSync', 'renameSync', 'mkdirSync', 'rmSync', 'truncateSync', 'fsyncSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (++writes === Number(TRIP_AT)) {
      if (!TRIP_TEARS) writeSync(TO_PARENT, 'tripped\n');
      else {
        if (name === 'writeFileSync') original(args[0], args[1].slice(0, args[1].length * Number(TRIP_TEARS)), args[2]);
        process.kill(process.pid, 'SIGKILL');
      }
    }
    return original(...args);
  };
}
process.on('exit', () => writeSync(TO_PARENT, `${writes}\n`));
