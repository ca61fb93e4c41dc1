import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './files.js';
import { loosening, reworded, Scenario, tightening } from './scenario.js';

/** A finished audit: a loosening and a tightening that each change a trial, an ambiguity, and a deserved failure. */
export async function audited(): Promise<Scenario> {
  const s = new Scenario().set('policy', 'repeats = 2');
  const leaky = "console.log('/home/someone/x ' + 'ghp_' + 'a1'.repeat(18));";
  s.trial('reworded', { ...reworded, prelude: leaky })
    .trial('unsorted', { sorted: 'false' })
    .trial('wrong', { sum: '6' });
  const explanation = 'No wording is asked for. @someone <img src=x> #1';
  s.finding(
    'wording',
    { ...loosening, explanation, instruction_quote: 'a message for bad input' },
    { 'must-fail/blank.patch': s.patch({ message: "''" }) },
  );
  s.finding('order', tightening).finding('unit', {
    kind: 'ambiguity',
    clarification: 'The sum is a number.\n```\n@everyone',
  });
  await s.tag('reworded', 'defect');
  await s.tag('unsorted', 'defect');
  await s.tag('wrong', 'none');
  await s.rerun();
  return s;
}

export function copyOf(folder: string): string {
  const copy = path.join(temporaryFolder(), path.basename(folder));
  fs.cpSync(folder, copy, { recursive: true });
  return copy;
}
