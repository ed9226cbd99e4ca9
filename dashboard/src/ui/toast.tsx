import { X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { refusalOf } from "../api/refusal";
import { t } from "../language";
import { isSpokenFor } from "./keys";

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => unknown;
}

const announced = "jaunt:toast";
const lifetime = 5000;

/** Says what has happened. A failure, or a toast that offers to undo, stays until the next one. */
export function toast(text: string, options: Omit<Toast, "text"> = {}) {
  dispatchEvent(new CustomEvent(announced, { detail: { text, ...options } }));
}

/** Runs a call outside any form, and shows its failure. */
export async function attempt(work: () => unknown) {
  try {
    await work();
  } catch (error) {
    toast(refusalOf(error).message, { failed: true });
  }
}

export function Toasts() {
  const [shown, setShown] = useState<Toast>();
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const show = (event: Event) => setShown((event as CustomEvent<Toast>).detail);
    addEventListener(announced, show);
    return () => removeEventListener(announced, show);
  }, []);
  useEffect(() => {
    // As a popover it lies above the dialogs that were open when it was last shown.
    box.current?.hidePopover();
    box.current?.showPopover();
    if (!shown || shown.failed || shown.undo) return;
    const timer = setTimeout(() => setShown(undefined), lifetime);
    return () => clearTimeout(timer);
  }, [shown]);
  const undo = () => {
    setShown(undefined);
    if (shown?.undo) void attempt(shown.undo);
  };
  useEffect(() => {
    // The button comes last in the order of Tab, after the whole list.
    const press = (event: KeyboardEvent) =>
      event.key === "z" && (event.ctrlKey || event.metaKey) && shown?.undo && !isSpokenFor(event) && undo();
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
  return (
    <div role="status">
      {shown && (
        <div ref={box} popover="manual" class={shown.failed ? "toast failed" : "toast"}>
          <span class="grow">{shown.text}</span>
          {shown.undo && (
            <button class="small" aria-keyshortcuts="Control+Z" onClick={undo}>
              {t("Undo")}
            </button>
          )}
          <button class="ghost icon small" aria-label={t("Dismiss")} onClick={() => setShown(undefined)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
