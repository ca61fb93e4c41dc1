import assert from 'node:assert/strict';
import fs from 'node:fs';
import { newAudit } from '../../src/conformance/fixture.js';
import { type FormatFixture, formatConformance } from '../../src/conformance/index.js';
import { ingest, score } from '../../src/index.js';
import { fileNameFor } from '../../src/support/disk.js';
import { temporaryFolder } from '../support/files.js';
import { later, pathsGivenTo } from '../support/index-use.js';
import { writeFinding } from '../support/synthetic/benchmark.js';

const READING = ['readFileSync', 'openSync', 'readdirSync', 'existsSync', 'statSync', 'lstatSync', 'createReadStream'];

export function conformance(fixture: FormatFixture): void {
  const wrongTypeRounds = Number(process.env.WRONG_TYPE_ROUNDS) || undefined;
  formatConformance({ ...fixture, wrongTypeRounds }, { describe, it, before, after });
  const { correction } = fixture;
  if (!correction) return;

  describe(`${fixture.format}: a kept assessment`, () => {
    it('is checked against every file of the archive and the task that was looked at for it', async () => {
      const folder = fs.realpathSync(temporaryFolder());
      const written = await fixture.write(folder);
      const audit = await newAudit(written);
      try {
        await ingest(audit, [written.archive], written);
        await fixture.afterIngest?.(audit);
        const write = (id, fields, files = {}) =>
          writeFinding(audit.paths.corrections, fileNameFor(correction.task), id, fields, files);
        write('steps', correction.finding, correction.files);
        write('harness', { cause: 'harness' });
        write('outage', { cause: 'environment', signature: 'e' });

        const looked = async (names) =>
          (await pathsGivenTo(names, () => later(() => score(audit)))).filter((place) => place.startsWith(folder));
        const read = await looked(READING);
        const checked = await looked(['statSync']);
        // The folder above a missing file is looked at once, to tell when that went missing.
        const isAboveMissing = (place) => checked.some((one) => one.startsWith(`${place}/`) && !fs.existsSync(one));
        assert.ok(read.length > 0);
        assert.deepEqual(await looked(['readFileSync', 'openSync']), []);
        assert.deepEqual(
          read.filter((place) => !checked.includes(place) && !isAboveMissing(place)),
          [],
        );
      } finally {
        audit.close();
      }
    });
  });
}
