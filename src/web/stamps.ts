import path from 'node:path';
import { listFolder } from '../support/disk.js';
import { stampOfFiles } from '../support/reads.js';

/** Changes when the file does or, for a folder, anything down to `depth` levels below it. No file is opened. */
export function diskStamp(place: string, depth = 0): string {
  return stampOfFiles(pathsBelow(place, depth)) ?? '';
}

function pathsBelow(place: string, depth: number): string[] {
  const inside = depth > 0 ? listFolder(place) : [];
  return [
    place,
    ...inside.flatMap((entry) => pathsBelow(place + path.sep + entry.name, entry.isFile() ? 0 : depth - 1)),
  ];
}
