import { useEffect, useState } from "preact/hooks";

/** Follows a value once it has stopped changing, so that typing does not call the server for each letter. */
export function useSettled<T>(value: T, pause = 250): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pause);
    return () => clearTimeout(timer);
  }, [value, pause]);
  return settled;
}
