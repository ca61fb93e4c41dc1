import assert from 'node:assert/strict';
import { withoutHarborIgnored } from '../../src/formats/harbor/harborignore.js';
import { withoutIgnored } from '../../src/support/dockerignore.js';
import { treeOf } from '../support/files.js';

for (const [name, without] of Object.entries({
  '.dockerignore': withoutIgnored,
  '.harborignore': withoutHarborIgnored,
})) {
  describe(`a ${name} as people save it`, () => {
    const typed = '*.log\n!keep.log\ncafé.txt\n';
    const left = (content: string | Buffer) =>
      [...without(treeOf({ 'a.log': '', 'keep.log': '', 'café.txt': '', [name]: content })).keys()].filter(
        (file) => file !== name,
      );

    for (const [how, content] of Object.entries({
      'with Windows line endings': typed.replaceAll('\n', '\r\n'),
      'with a byte order mark': `\ufeff${typed}`,
      'as UTF-16': Buffer.from(`\ufeff${typed}`, 'utf16le'),
    }))
      it(`leaves out the same files ${how}`, () => assert.deepEqual(left(content), ['keep.log']));

    it('is refused with carriage returns alone', () =>
      assert.throws(() => left(typed.replaceAll('\n', '\r')), new RegExp(`${name} has lines that end in a carriage`)));
  });
}
