import fc from 'fast-check';

const WRONG = [null, true, -1, 1e308, '', '../../outside', '__proto__', [], [null], [[1]], {}, { a: null }];

/** JSON or JSON lines, with about one value in twelve replaced. Any other text is left as it is. */
export function withWrongTypes(text: string, seed: number): string {
  const choices = fc.sample(fc.noBias(fc.nat(12 * WRONG.length - 1)), { seed, numRuns: 1009 });
  let used = 0;
  const spoil = (json: string): string =>
    JSON.stringify(
      JSON.parse(json, (key, value) => {
        const choice = choices[used++ % choices.length];
        return key !== '' && choice < WRONG.length ? WRONG[choice] : value;
      }),
    );
  const attempt = (json: string): string | undefined => {
    try {
      return spoil(json);
    } catch {
      return undefined;
    }
  };
  return attempt(text) ?? text.replace(/^.+$/gm, (line) => attempt(line) ?? line);
}
