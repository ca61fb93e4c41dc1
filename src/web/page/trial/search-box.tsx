import { useRef } from 'react';
import { useKeys } from '../state/keys.js';

interface SearchBoxProps {
  label: string;
  hotkey?: boolean;
  /** Called at each Enter, and when the box is emptied. */
  onSearch(words: string, backwards: boolean): void;
}

export function SearchBox({ label, hotkey = true, onSearch }: SearchBoxProps) {
  const box = useRef<HTMLInputElement>(null);
  useKeys({ s: hotkey && (() => box.current?.select()) });
  return (
    <input
      ref={box}
      type="text"
      aria-label={label}
      placeholder={hotkey ? `${label}  ( s, Enter )` : label}
      onChange={({ target }) => target.value === '' && onSearch('', false)}
      onKeyDown={({ key, shiftKey, currentTarget }) => key === 'Enter' && onSearch(currentTarget.value, shiftKey)}
    />
  );
}
