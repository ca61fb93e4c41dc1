import { type ReactNode, useState } from 'react';
import { useAttempt } from '../state/client.js';
import { keptStore, useStore } from '../state/store.js';
import { Failure } from './small.js';

export type FormValues = Record<string, string | undefined>;

/** By form, the fields that were changed and not yet sent. */
const unsent = keptStore<Record<string, FormValues | undefined>>('forms', {});

function forget(id: string): void {
  const { [id]: _, ...others } = unsent.value;
  unsent.set(others);
}

interface KeptFormProps {
  id: string;
  /** Each field opens with its value here, if it has one. */
  fields(changed: FormValues): ReactNode;
  button(busy: boolean): ReactNode;
  onSubmit(all: FormValues, changed: FormValues): Promise<void>;
}

/** A form that has what was typed into it again after Esc or a reload, until it is sent. */
export function KeptForm({ id, fields, button, onSubmit }: KeptFormProps) {
  const changed = useStore(unsent)[id];
  const [restored, setRestored] = useState(changed !== undefined);
  const { busy, error, attempt } = useAttempt();
  return (
    <form
      key={String(restored)}
      className="fields"
      onChange={({ nativeEvent }) => {
        const { name, value } = nativeEvent.target as HTMLInputElement;
        unsent.set({ ...unsent.value, [id]: { ...changed, [name]: value } });
      }}
      onSubmit={(event) => {
        event.preventDefault();
        const all = Object.fromEntries(new FormData(event.currentTarget)) as FormValues;
        attempt(() => onSubmit(all, changed ?? {}).then(() => forget(id)));
      }}
    >
      {fields(changed ?? {})}
      <Failure error={error} />
      {button(busy)}
      {restored && (
        <p className="quiet">
          It holds what you typed before and did not save.{' '}
          <button
            type="button"
            className="more"
            onClick={() => {
              forget(id);
              setRestored(false);
            }}
          >
            Start afresh
          </button>
        </p>
      )}
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  value?: string;
  options?: string[];
  rows?: number;
  /** A line of text is required unless it has this. */
  placeholder?: string;
}

export function Field({ label, name, value, options, rows, placeholder }: FieldProps) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch is a control
    <label>
      {label}
      {options ? (
        <select name={name} defaultValue={value}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      ) : rows ? (
        <textarea name={name} rows={rows} defaultValue={value} />
      ) : (
        <input type="text" {...{ name, placeholder }} required={placeholder === undefined} defaultValue={value} />
      )}
    </label>
  );
}
