import fc from 'fast-check';

const { FUZZ_SECONDS, FUZZ_SEED } = process.env;

/** Seeded and quick. `FUZZ_SECONDS` runs each property for that long instead, and `FUZZ_SEED` gives other inputs. */
export async function check(property, numRuns = 200): Promise<void> {
  const length = FUZZ_SECONDS ? { numRuns: 1e9, interruptAfterTimeLimit: 1000 * Number(FUZZ_SECONDS) } : { numRuns };
  const details = await fc.check(property, { seed: Number(FUZZ_SEED ?? 1), ...length });
  if (details.failed) throw new Error(fc.defaultReportMessage(details), { cause: details.errorInstance });
  if (FUZZ_SECONDS) console.log(`      ${details.numRuns} inputs`);
}

/** Text made of these pieces, with an occasional arbitrary byte. */
export function textOf(pieces: string[], maxLength = 30) {
  const byte = fc.nat(255).map((code) => String.fromCharCode(code));
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 12 }, byte);
  return fc.array(piece, { maxLength, size: 'max' }).map((parts) => parts.join(''));
}

/** One of the samples, with a few stretches replaced by the pieces. */
export function damaged(samples: string[], pieces: string[]) {
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(12), textOf(pieces, 3)), { maxLength: 5 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, all]) =>
    all.reduce((text, [place, cut, inserted]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + inserted + text.slice(at + cut);
    }, sample),
  );
}
