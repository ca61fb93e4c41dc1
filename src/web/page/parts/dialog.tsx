import { type ComponentProps, useLayoutEffect, useRef } from 'react';

interface DialogProps extends Pick<ComponentProps<'dialog'>, 'children' | 'className'> {
  title: string;
  onClose(): void;
}

export function Dialog({ title, onClose, className, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} className={className} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <button type="button" className="close" onClick={onClose}>
        Close <kbd>Esc</kbd>
      </button>
    </dialog>
  );
}
