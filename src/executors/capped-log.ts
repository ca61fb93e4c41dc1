import { Writable } from 'node:stream';
import { limits } from '../support/limits.js';

/** Collects a run's output, keeping its start and its end if there is too much. */
export class CappedLog extends Writable {
  readonly #capacity: number;
  readonly #half: number;
  /** One buffer, since millions of tiny writes would each cost an object. Once full, its second half is a ring. */
  #bytes = Buffer.alloc(0);
  #next = 0;
  #written = 0;

  constructor(maxBytes: number = limits.runLogBytes) {
    super();
    this.#capacity = maxBytes;
    this.#half = Math.floor(maxBytes / 2);
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, done: () => void): void {
    this.#written += chunk.length;
    if (this.#bytes.length < Math.min(this.#written, this.#capacity)) {
      this.#bytes = Buffer.concat([this.#bytes], Math.min(2 * this.#written, this.#capacity));
    }
    for (let taken = 0; taken < chunk.length; ) {
      if (this.#next === this.#capacity) this.#next = this.#half;
      const copied = chunk.copy(this.#bytes, this.#next, taken);
      taken += copied;
      this.#next += copied;
    }
    done();
  }

  content(): Buffer {
    if (this.#written <= this.#capacity) return this.#bytes.subarray(0, this.#written);
    return Buffer.concat([
      this.#bytes.subarray(0, this.#half),
      Buffer.from(`\n[rescore: ${this.#written - this.#capacity} bytes left out]\n`),
      this.#bytes.subarray(this.#next),
      this.#bytes.subarray(this.#half, this.#next),
    ]);
  }
}
