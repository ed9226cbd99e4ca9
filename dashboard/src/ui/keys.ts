import { useEffect, useRef } from "preact/hooks";

/** Whether an event belongs to an input, a dialog or a menu, and so is no shortcut. */
export function isSpokenFor(event: Event): boolean {
  const typing = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select");
  return Boolean(typing || document.querySelector("dialog[open], .menu:popover-open"));
}

/** Gives single keys an action on the page, by KeyboardEvent.key. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>) {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const action = latest.current[event.key];
      if (!action || event.metaKey || event.ctrlKey || event.altKey || isSpokenFor(event)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
