import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { t } from "../language";
import { Confirm } from "./dialog";

/** Asks before a dialog's changes are lost by closing, Back or a reload. Gives the way to close it, and the question to draw. */
export function useDiscardGuard(changed: boolean, onClose: () => void): [() => void, ComponentChildren] {
  const [asking, setAsking] = useState(false);
  useLayoutEffect(() => {
    if (!changed) return;
    const address = location.href;
    const stay = (event: PopStateEvent) => {
      // The router's own events follow a save or a discard.
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      history.pushState(null, "", address);
      setAsking(true);
    };
    const listening = new AbortController();
    addEventListener("popstate", stay, { capture: true, signal: listening.signal });
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: listening.signal });
    return () => listening.abort();
  }, [changed]);
  return [
    () => (changed ? setAsking(true) : onClose()),
    asking && <Confirm title={t("Discard your changes?")} action={t("Discard")} onConfirm={onClose} onClose={() => setAsking(false)} />,
  ];
}
