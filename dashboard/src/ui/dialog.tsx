import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { invalid } from "../api/refusal";
import { t } from "../language";
import { Actions, Field, Form } from "./form";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children?: ComponentChildren;
}

/** A modal dialog, which is open for as long as it is drawn. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const box = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = box.current;
    dialog?.showModal();
    // Closing it before it goes gives the focus back.
    return () => dialog?.close();
  }, []);
  const cancel = (event: Event) => {
    if (event.target !== box.current) return;
    event.preventDefault();
    if (event.cancelable) onClose();
  };
  // A repeated Escape cannot be refused. The dialog opens again, since its owner may want to ask first.
  const closed = () => {
    if (!box.current?.isConnected) return;
    box.current.showModal();
    onClose();
  };
  return (
    <dialog ref={box} class={wide ? "wide" : undefined} aria-label={title} onCancel={cancel} onClose={closed}>
      <div class="heading">
        <h2 class="grow">{title}</h2>
        <button type="button" class="ghost icon small" aria-label={t("Close")} onClick={onClose}>
          <X />
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface ConfirmProps extends DialogProps {
  /** The button's text. */
  action: string;
  /** A word to type first, for what cannot be undone. */
  word?: string;
  onConfirm: () => unknown;
}

/** Asks before something is lost. Its children say what. */
export function Confirm({ title, action, word, onConfirm, onClose, children }: ConfirmProps) {
  const confirm = async (value: (name: string) => string) => {
    if (word && value("word").trim() !== word) throw invalid("word", t("That is not the same."));
    await onConfirm();
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={confirm}>
        {children}
        {word && (
          <Field label={t("To confirm, type {word}", { word })} name="word" required autofocus autocomplete="off" autocapitalize="none" />
        )}
        <Actions label={action} danger onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
