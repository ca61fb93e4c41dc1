import { go } from './go.js';
import { javascript } from './javascript.js';
import type { Language } from './language.js';
import type { Grammar } from './parser.js';
import { python } from './python.js';
import { rust } from './rust.js';

export const languages: Partial<Record<Grammar, Language>> = {
  go,
  python,
  rust,
  javascript,
  typescript: javascript,
  tsx: javascript,
};
