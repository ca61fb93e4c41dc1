import type { Tagging } from '../../marks.js';
import type { Actions } from '../../routes.js';
import { keptStore } from './store.js';

/** The request that takes one action back. */
export interface Reversal {
  label: string;
  action: Extract<keyof Actions, 'undo' | 'tag' | 'void' | 'restore'>;
  body: object;
  /** The trials that it is about, of which the page then shows one. */
  trials?: string[];
  /** What was written with a judgement. Undoing that puts it back in the box, for the judgement that was meant. */
  written?: Pick<Tagging, 'note' | 'quotes'>;
  /** Whether it takes a finding's name out of use. */
  renames?: boolean;
}

const MOST_KEPT = 200;

/** The latest is last. */
export const reversals = keptStore<Reversal[]>('undo', []);

export function remember(reversal: Reversal): void {
  reversals.set([...reversals.value.slice(1 - MOST_KEPT), reversal]);
}
