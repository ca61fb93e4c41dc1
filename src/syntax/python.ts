import type { Language } from './language.js';
import { isField, type SyntaxNode } from './parser.js';

function namesDeclaredBy(statement: SyntaxNode): SyntaxNode[] {
  const definition = statement.childForFieldName('definition') ?? statement;
  if (definition.type.endsWith('_definition')) return definition.childrenForFieldName('name');
  const target = statement.namedChildren.find((node) => node.type === 'assignment')?.childForFieldName('left');
  const names = target?.type === 'pattern_list' ? target.namedChildren : target ? [target] : [];
  return names.filter((name) => name.type === 'identifier');
}

function isClassMember(name: SyntaxNode): boolean {
  let statement = name.parent;
  while (statement && statement.parent?.type !== 'block') statement = statement.parent;
  return (
    statement?.parent?.parent?.type === 'class_definition' &&
    namesDeclaredBy(statement).some(({ id }) => id === name.id)
  );
}

export const python: Language = {
  identifiers: ['identifier'],

  declarations: (root) => root.namedChildren.flatMap(namesDeclaredBy),

  rename(node, to) {
    if (isField(node, 'attribute', 'attribute') || isClassMember(node)) return undefined;
    if (isField(node, 'name', 'keyword_argument')) {
      const parameters = node.tree.rootNode.descendantsOfType('parameters');
      const alsoParameter = parameters.some((list) =>
        list.descendantsOfType('identifier').some(({ text }) => text === node.text),
      );
      return alsoParameter ? { refuse: 'it is both a parameter and a keyword argument' } : undefined;
    }
    if (node.parent?.type !== 'dotted_name') return { text: to };
    return isField(node.parent, 'name', 'import_statement', 'import_from_statement')
      ? { refuse: 'it is also imported' }
      : undefined;
  },
};
