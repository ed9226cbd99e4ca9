import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { t } from "../language";
import { holdAddress } from "../shell/router";
import { Confirm } from "./dialog";

/** Asks before a dialog's changes are lost by closing, Back or a reload. Gives the way to close it, and the question to draw. */
export function useDiscardGuard(changed: boolean, onClose: () => void): [() => void, ComponentChildren] {
  const [asking, setAsking] = useState(false);
  useLayoutEffect(() => {
    if (!changed) return;
    const release = holdAddress(() => setAsking(true));
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      release();
      removeEventListener("beforeunload", warn);
    };
  }, [changed]);
  return [
    () => (changed ? setAsking(true) : onClose()),
    asking && <Confirm title={t("Discard your changes?")} action={t("Discard")} onConfirm={onClose} onClose={() => setAsking(false)} />,
  ];
}
