import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../src/support/package-root.js';
import { readFiles } from '../support/files.js';
import { allPages, pagesIn, readPage, withoutBlocks } from './pages.js';

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  const headings = withoutBlocks(readPage(page)).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const links = allPages().flatMap((page) =>
  [...withoutBlocks(readPage(page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    page,
    target: file ? path.join(path.dirname(page), file) : page,
    anchor,
  })),
);

const exists = (file: string): boolean => fs.existsSync(path.join(packageRoot, file));

describe("the manual's links", () => {
  it('lead to files and headings that exist', () => {
    const broken = links.filter(
      ({ target, anchor }) => !exists(target) || (anchor && !anchorsOf(target).includes(anchor)),
    );
    assert.deepEqual(broken, []);
  });

  it('reach every page from the index, or from the list of formats', () => {
    const listed = links.filter(({ page }) => ['README.md', 'docs/README.md', 'docs/how-to/ingest.md'].includes(page));
    assert.deepEqual(
      pagesIn('docs').filter((page) => !listed.some(({ target }) => target === page)),
      [],
    );
  });

  it('are sound in the source, whose messages name pages', () => {
    const named = Object.values(readFiles(path.join(packageRoot, 'src'))).flatMap(
      (text) => text.match(/\bdocs\/[\w/-]+\.md/g) ?? [],
    );
    assert.ok(named.length > 0);
    assert.deepEqual(
      named.filter((page) => !exists(page)),
      [],
    );
  });
});
