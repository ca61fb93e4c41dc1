import { useState } from 'react';
import { VOID_ANSWERS, VOID_MEANINGS, type VoidAnswer } from '../../../audit/tag.js';
import { Dialog } from '../parts/dialog.js';
import { useKeys } from '../state/keys.js';

interface VoidChooserProps {
  /** How many listed trials fail alike, this one among them. */
  alike: number;
  onChosen(because: VoidAnswer, wholeGroup: boolean): void;
  onClose(): void;
}

export function VoidChooser({ alike, onChosen, onClose }: VoidChooserProps) {
  const [wholeGroup, setWholeGroup] = useState(false);
  const choose = (because: VoidAnswer): void => {
    onClose();
    onChosen(because, wholeGroup);
  };
  useKeys(Object.fromEntries(VOID_ANSWERS.map((because) => [because[0], () => choose(because)])), { inDialog: true });
  return (
    <Dialog title="Is this trial void?" onClose={onClose}>
      <div className="void-answers">
        {VOID_ANSWERS.map((because) => (
          <button key={because} type="button" onClick={() => choose(because)}>
            <kbd>{because[0]}</kbd> <strong>{because}</strong> {VOID_MEANINGS[because]}
          </button>
        ))}
        {alike > 1 && (
          <label>
            <input type="checkbox" checked={wholeGroup} onChange={({ target }) => setWholeGroup(target.checked)} /> All{' '}
            {alike} listed trials that fail alike
          </label>
        )}
      </div>
      <p className="quiet">
        The valid score leaves out the first two kinds, and fails the next two. The trial's tag and the other scores
        stay as they are.
      </p>
    </Dialog>
  );
}
