import { useEffect, useEffectEvent, useLayoutEffect } from 'react';
import { KEYS } from './key-table.js';
import { Store } from './store.js';
import { announce } from './tags.js';

type KeyHandler = (event: KeyboardEvent) => void;

interface KeyBinding {
  handlerOf(key: string): KeyHandler | undefined;
  /** When its part of the page appeared. */
  since: number;
  inDialog: boolean;
}

interface KeyPress {
  key: string;
  code: string;
  at: number;
  /** `once` acted, and must not again while it is held. `idle` is a shortcut that had nothing to do. */
  was?: 'once' | 'idle' | 'swallowed';
}

const FIELDS = 'input:not([type=checkbox]), textarea, select, [contenteditable]';
const MODIFIERS = ['Shift', 'Control', 'Alt', 'AltGraph', 'Meta', 'CapsLock'];
const KNOWN = new Set(KEYS.flatMap(([keys]) => keys.split(' ')));
/** Only these go on while they are held down. */
const MOVING = /^(?:[jk[\]]|Arrow.*|Page.*)$/i;
/** These judge and move on, so a second press would judge what nobody has seen. */
const JUDGING = /^[danyo]$/i;
/** Nobody judges at once after one of these, except in spelling a word. */
const NO_PREFIX = /^[danyotiwg]$/i;
/** Text follows these, perhaps before its field has appeared. */
const BEFORE_TEXT = /^[sce/]$/;
const [TIME_TO_SEE_MS, TYPING_GAP_MS] = [400, 250];

const bindings: KeyBinding[] = [];
let previous: KeyPress = { key: '', code: '', at: 0 };

/**
 * On from a key in a field, or a letter that is no shortcut, until Esc, Enter in a field, or a click. Text that runs on
 * after the focus has slipped out of its field therefore does nothing.
 */
let typing = false;

/** Whether a key has been ignored as typing. */
export const keysOff = new Store(false);

function setTyping(on: boolean): void {
  typing = on;
  if (!on && keysOff.value) keysOff.set(false);
}

function swallow(event: KeyboardEvent): void {
  event.preventDefault();
  event.stopPropagation();
}

/** Some layouts need AltGr or Option for a sign such as `[`. None does for a plain letter or a digit. */
function isChord(event: KeyboardEvent): boolean {
  const isSign = /^[^\p{L}\p{N}]$/u.test(event.key);
  if (event.getModifierState('AltGraph')) return event.metaKey || /^[a-z\d]$/i.test(event.key);
  return event.metaKey || event.ctrlKey || (event.altKey && !isSign);
}

/** The one place that decides whether a key is a shortcut. Caps Lock does not count as Shift. */
function onKey(event: KeyboardEvent): void {
  if (MODIFIERS.includes(event.key)) return;
  // Safari ends a composition before its last key, which only the code 229 tells.
  if (event.isComposing || event.keyCode === 229 || event.key === 'Dead') {
    // Enter and Esc then belong to the input method, and neither save nor leave the field.
    if (event.key === 'Enter' || event.key === 'Escape') event.stopPropagation();
    return void setTyping(true);
  }
  // By now another field or button may have the focus.
  if (event.repeat && previous.was === 'once' && event.code === previous.code) return void swallow(event);
  const target = event.composedPath()[0] as HTMLElement;
  const isLetter = /^\p{L}$/u.test(event.key);
  const key = !isLetter ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const before = previous;
  const field = target.closest?.<HTMLElement>(FIELDS);
  const isEntered = key === 'Enter' && (!field || field.matches('input, select'));
  previous = { key, code: event.code, at: event.timeStamp, was: isEntered ? 'once' : undefined };
  if (key === 'Escape') {
    field?.blur();
    setTyping(false);
  } else if (field) setTyping(!isEntered);
  if (field || isChord(event)) return;

  const inDialog = document.querySelector('dialog[open]') !== null;
  const binding = bindings.findLast((one) => one.inDialog === inDialog && one.handlerOf(key));
  const followsFast = key !== before.key && event.timeStamp - before.at < TYPING_GAP_MS;
  const spellsWord = followsFast && JUDGING.test(key) && (NO_PREFIX.test(before.key) || before.was === 'idle');
  // A search word follows s, whether or not there is a box for it.
  if (isLetter && (spellsWord || (!binding && (inDialog || !KNOWN.has(key) || key === 's')))) setTyping(true);
  // Space and Enter would press whichever button has the focus.
  const isText =
    (key.length === 1 && !target.matches?.('[type=checkbox]')) || (isEntered && before.was === 'swallowed');
  if (typing && (isText || isLetter)) {
    swallow(event);
    previous.was = 'swallowed';
    keysOff.set(true);
  } else if (binding) {
    event.preventDefault();
    const unseen = key === before.key && event.timeStamp - Math.max(before.at, binding.since) < TIME_TO_SEE_MS;
    if (!MOVING.test(key)) previous.was = 'once';
    if (unseen && JUDGING.test(key)) announce(`The second ${key} came too soon, and was ignored.`);
    else if (!event.repeat || MOVING.test(key)) binding.handlerOf(key)?.(event);
    if (BEFORE_TEXT.test(key)) setTyping(true);
  } else if (isLetter) previous.was = 'idle';
  else if (inDialog && isEntered) setTyping(false);
}

export function listenForKeys(): void {
  addEventListener('keydown', onKey, { capture: true });
  const onPointer = (): void => {
    previous = { key: '', code: '', at: 0 };
    setTyping(false);
  };
  addEventListener('pointerdown', onPointer, { capture: true });
}

/** Where two parts of the page want a key, the one that appeared last gets it. An open dialog has only its own keys. */
export function useKeys(keys: Record<string, KeyHandler | false | undefined>, { inDialog = false } = {}): void {
  const handlerOf = useEffectEvent((key: string) => (Object.hasOwn(keys, key) && keys[key]) || undefined);
  // Before the frame is drawn, so that a key pressed as a trial appears is neither lost nor taken by the last trial.
  useLayoutEffect(() => {
    const binding = { handlerOf, since: performance.now(), inDialog };
    bindings.push(binding);
    return () => void bindings.splice(bindings.indexOf(binding), 1);
  }, [inDialog]);
}

/** Has the browser ask before the page is left. */
export function useLeaveWarning(wanted: boolean): void {
  useEffect(() => {
    if (!wanted) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [wanted]);
}
