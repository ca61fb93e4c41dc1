import { Writable } from 'node:stream';
import { limits } from '../support/limits.js';

/** Collects a run's output, keeping its start and its end if there is too much. */
export class CappedLog extends Writable {
  readonly #half: number;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #dropped = 0;

  constructor(maxBytes: number = limits.runLogBytes) {
    super();
    this.#half = maxBytes / 2;
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, done: () => void): void {
    if (this.#headBytes < this.#half) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
    } else {
      this.#tail.push(chunk);
      this.#tailBytes += chunk.length;
      while (this.#tailBytes > this.#half && this.#tail.length > 1) {
        const { length } = this.#tail.shift() as Buffer;
        this.#tailBytes -= length;
        this.#dropped += length;
      }
    }
    done();
  }

  content(): Buffer {
    const gap = this.#dropped > 0 ? [Buffer.from(`\n[rescore: ${this.#dropped} bytes left out]\n`)] : [];
    return Buffer.concat([...this.#head, ...gap, ...this.#tail]);
  }
}
