import { decodeExactly } from '../../support/decode.js';
import { parseJson } from '../../support/json.js';

const BARE: Record<string, string> = { NaN: 'null', Infinity: '1e999' };

/** Python writes `NaN` and `Infinity` bare. They become null and a number too large for a double, which is infinite. */
export function parsePythonJson(content: Buffer | string, file: string): unknown {
  const text = typeof content === 'string' ? content : decodeExactly(content, file);
  if (!text.includes('NaN') && !text.includes('Infinity')) return parseJson(text, file);
  let inString = false;
  const strict = text.replace(/\\.|"|NaN|Infinity/g, (token) => {
    if (token === '"') inString = !inString;
    return inString ? token : (BARE[token] ?? token);
  });
  return parseJson(strict, file);
}
