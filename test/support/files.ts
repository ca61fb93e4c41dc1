import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

let scratch: string | undefined;

/** A new folder, removed when the process ends. */
export function temporaryFolder(): string {
  if (!scratch) {
    scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rescore-test-')));
    process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  }
  return fs.mkdtempSync(path.join(scratch, 'case-'));
}

export function writeFiles(root: string, files: Record<string, string | Buffer>): string {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  return root;
}

export function readFiles(root: string, encoding: BufferEncoding = 'utf8'): Record<string, string> {
  const names = fs.readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(root, name), encoding)]));
}

export function editFile(file: string, edit: (text: string) => string): void {
  fs.writeFileSync(file, edit(fs.readFileSync(file, 'utf8')));
}

/** Text files as the product's in-memory tree. */
export function treeOf(files: Record<string, string | Buffer>) {
  return new Map(
    Object.entries(files).map(([name, text]) => [name, { content: Buffer.from(text), executable: false }]),
  );
}
