import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../src/support/package-root.js';

const FENCE = /^```(\w*) ?(.*)\n([\s\S]*?)^```$/gm;

export const readPage = (page: string): string => fs.readFileSync(path.join(packageRoot, page), 'utf8');

export function pagesIn(folder: string): string[] {
  const names = fs.readdirSync(path.join(packageRoot, folder), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.md')).map((name) => `${folder}/${name}`);
}

export const allPages = (): string[] => ['README.md', ...pagesIn('docs'), ...pagesIn('skills')];

export const withoutBlocks = (text: string): string => text.replace(FENCE, '');

export interface ShellBlock {
  script: string;
  /** What follows `sh` on the fence: `exits=1`, or a reason not to run it, such as `needs-docker`. */
  remark: string;
  /** The `text` block that comes next. */
  shown?: string;
}

export function shellBlocks(text: string): ShellBlock[] {
  const blocks = [...text.matchAll(FENCE)];
  return blocks.flatMap(([, language, remark, script], index) => {
    const next = blocks[index + 1];
    return language === 'sh' ? [{ script, remark, shown: next?.[1] === 'text' ? next[3] : undefined }] : [];
  });
}

/** Whole lines, one after another. `...` stands for any text, within a line or across lines. */
export function excerptPattern(shown: string): RegExp {
  const literals = shown.trimEnd().split(/\s*\.\.\.\s*/);
  return new RegExp(`^${literals.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('[^]*?')}$`, 'm');
}
