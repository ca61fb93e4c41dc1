import type { Language } from './language.js';
import { isField } from './parser.js';

/** JavaScript and TypeScript. */
export const javascript: Language = {
  identifiers: [
    'identifier',
    'type_identifier',
    'shorthand_property_identifier',
    'shorthand_property_identifier_pattern',
  ],

  declarations: (root) =>
    root.namedChildren
      .map((node) => node.childForFieldName('declaration') ?? node)
      .flatMap((node) => (/^(lexical|variable)_declaration$/.test(node.type) ? node.namedChildren : [node]))
      .flatMap((node) => node.childrenForFieldName('name'))
      .filter((name) => name.type.endsWith('identifier')),

  rename(node, to) {
    if (node.type.startsWith('shorthand_')) return { text: `${node.text}: ${to}` };
    if (isField(node, 'name', 'import_specifier', 'nested_type_identifier')) return undefined;
    if (isField(node, 'alias', 'export_specifier')) return undefined;
    if (isField(node, 'name', 'export_specifier')) {
      if (node.parent?.parent?.parent?.childForFieldName('source')) return undefined;
      if (!node.parent?.childForFieldName('alias')) return { text: `${to} as ${node.text}` };
    }
    return { text: to };
  },
};
