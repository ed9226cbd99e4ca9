import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

type Draw = (close: () => void) => ComponentChildren;
export type Open = (draw: Draw) => void;

/** A place for one dialog at a time: what to draw there, and the way to open one. */
export function useDialog(): [ComponentChildren, Open] {
  const [shown, setShown] = useState<{ draw: Draw }>();
  // A dialog that has opened the next one must not close that.
  const close = () => setShown((now) => (now === shown ? undefined : now));
  return [shown?.draw(close), (draw) => setShown({ draw })];
}

/** Reloads now and then, while `wanted` and the page is in view. */
export function usePolling(reload: () => void, seconds: number, wanted: boolean | undefined) {
  useEffect(() => {
    if (!wanted) return;
    const timer = setInterval(() => document.hidden || reload(), seconds * 1000);
    return () => clearInterval(timer);
  }, [reload, seconds, wanted]);
}
