import path from 'node:path';
import { HIDDEN } from '../../audit/task.js';
import { isScript } from '../../corrections/carry/scripts.js';
import type { Clash, ClashFinder } from './clash.js';

const { basename, dirname } = path.posix;

function isPytestFile(file: string): boolean {
  return /^(test_.*|.*_test)\.py$/.test(basename(file));
}

/** pytest imports a test file by its path from the first folder above it that has no `__init__.py`. */
export const pytestClashes: ClashFinder = (task, submitted) => {
  const settings = [...task.files].filter(([name, file]) => isScript(name, file) || /\.(ini|toml|cfg)$/.test(name));
  if (settings.some(([, { content }]) => /import-mode[= "',]+importlib/.test(content.toString()))) return [];
  const known = new Set([...submitted.map(({ path }) => path), ...[...task.files.keys()].map(withoutHidden)]);
  const moduleOf = (file: string): string => {
    const folder = dirname(file);
    const name = basename(file, '.py');
    return folder !== '.' && known.has(`${folder}/__init__.py`) ? `${moduleOf(folder)}.${name}` : name;
  };
  return task.hidden
    .filter(({ path }) => isPytestFile(path))
    .flatMap((hidden) =>
      submitted
        .filter((own) => own.before === undefined && isPytestFile(own.path))
        .filter((own) => moduleOf(own.path) === moduleOf(hidden.path))
        .map(
          (own): Clash => ({
            name: moduleOf(own.path),
            of: 'file',
            hidden: { file: hidden },
            submitted: { file: own },
          }),
        ),
    );
};

function withoutHidden(name: string): string {
  return name.startsWith(HIDDEN) ? name.slice(HIDDEN.length) : '';
}
