// Synthetic logs of Inspect AI.
import { crc32, deflateRawSync } from 'node:zlib';

export function sampleOf(id, reply: string, target, value, rest = {}) {
  return {
    id,
    epoch: 1,
    input: `Question ${id}?`,
    target,
    output: { choices: [{ message: { content: reply }, stop_reason: 'stop' }] },
    scores: { match: { value, answer: reply } },
    ...rest,
  };
}

export function headerOf({ results = null, status = 'success', ...spec } = {}) {
  const scorers = [{ name: 'match', options: {} }];
  const own = {
    task: 'aviary/birds',
    task_id: 'run0001',
    model: 'aviary/wren-1',
    scorers,
    packages: { inspect_ai: '0.3.260' },
  };
  return { version: 2, status, eval: { ...own, ...spec }, results };
}

function littleEndian(...fields: [bytes: number, value: number][]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const field = Buffer.alloc(bytes);
      field.writeUIntLE(value, 0, bytes);
      return field;
    }),
  );
}

/** Two frames, each of one raw block, as a member over the size of a frame has. */
function zstandard(content: Buffer): Buffer {
  const frame = (part: Buffer) => [
    littleEndian([4, 0xfd2fb528], [1, 0xa0], [4, part.length], [3, part.length * 8 + 1]),
    part,
  ];
  return Buffer.concat([...frame(content.subarray(0, 1)), ...frame(content.subarray(1))]);
}

const encoders = { 0: (content: Buffer) => content, 8: deflateRawSync, 93: zstandard };

/** An `.eval` file. Members are `[name, value]` in order, so that a name can repeat. */
export function evalZip(members, method = 8): Buffer {
  const [parts, directory] = [[], []];
  let offset = 0;
  for (const [text, value] of members) {
    const name = Buffer.from(text);
    const content = Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
    const packed = encoders[method](content);
    const sizes = littleEndian([4, crc32(content)], [4, packed.length], [4, content.length], [2, name.length], [2, 0]);
    const common = Buffer.concat([littleEndian([2, 63], [2, 0], [2, method], [4, 0]), sizes]);
    parts.push(littleEndian([4, 0x04034b50]), common, name, packed);
    directory.push(littleEndian([4, 0x02014b50], [2, 63]), common, littleEndian([6, 0], [4, 0], [4, offset]), name);
    offset += 30 + name.length + packed.length;
  }
  const listing = Buffer.concat(directory);
  const end = littleEndian(
    [4, 0x06054b50],
    [4, 0],
    [2, members.length],
    [2, members.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...parts, listing, end]);
}

export function membersOf(header, samples) {
  return [
    ...samples.map((sample) => [`samples/${sample.id}_epoch_${sample.epoch}.json`, sample]),
    ['header.json', header],
  ];
}
