import { useEffect, useState } from "preact/hooks";
import { isRested } from "./source";

/** Counts the times that the figures are due to be read again. A hidden tab reads nothing. */
export function useRounds(seconds: number, wanted: boolean): number {
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (!wanted) return;
    const timer = setInterval(() => !document.hidden && isRested() && setRound((n) => n + 1), seconds * 1000);
    return () => clearInterval(timer);
  }, [seconds, wanted]);
  return round;
}
