import path from 'node:path';
import { listFolder } from '../support/disk.js';
import { COARSEST_CLOCK_MS, stampOfFiles } from '../support/reads.js';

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

/** Stamps each entry of a folder as `diskStamp` does. One is listed again only if it has changed, since that is slower. */
export class EntryStamps {
  readonly #folder: string;
  readonly #depth: number;
  #known = new Map<string, { paths: string[]; stamp: string; listed: boolean }>();

  constructor(folder: string, depth: number) {
    [this.#folder, this.#depth] = [folder, depth];
  }

  /** By name. */
  now(): Map<string, string> {
    const entries = listFolder(this.#folder).map(({ name }) => {
      const known = this.#known.get(name);
      if (known?.listed && stampOfFiles(known.paths) === known.stamp) return [name, known] as const;
      const paths = pathsBelow(this.#folder + path.sep + name, this.#depth);
      // A file may have come between the listing and the stamp, unless nothing is new.
      const settled = stampOfFiles(paths, Date.now() - COARSEST_CLOCK_MS);
      return [name, { paths, stamp: settled ?? stampOfFiles(paths) ?? '', listed: settled !== undefined }] as const;
    });
    this.#known = new Map(entries);
    return new Map(entries.map(([name, { stamp }]) => [name, stamp]));
  }
}
