import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { Form, type FormProps } from "./form.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing before it is removed gives the focus back to whatever opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-labelledby={titleId} onCancel={onClose}>
      <div className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </div>
      <button type="button" className="button quiet small close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

/** A dialog that closes once its form has been taken. */
export function FormDialog({ title, onClose, onSubmit, ...form }: DialogProps & FormProps): ReactNode {
  async function submit(values: FormData): Promise<void> {
    await onSubmit(values);
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onSubmit={submit} onCancel={onClose} />
    </Dialog>
  );
}

interface DialogButtonProps {
  dialog(close: () => void): ReactNode;
  className?: string;
  "aria-label"?: string;
  children: ReactNode;
}

export function DialogButton({ dialog, className = "", ...rest }: DialogButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={`button ${className}`} onClick={() => setOpen(true)} {...rest} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}
