import { useState } from "preact/hooks";
import { type Draft, type Drafting, blank, countSet } from "./draft";

const inSight: (keyof Draft)[] = ["url", "domain", "code", "expiry", "expiresAt"];
const parts = Object.keys(blank) as (keyof Draft)[];

/** The parts of a draft that only the dialog with all options shows. */
export const outOfSight = parts.filter((name) => !inSight.includes(name));

export const blankOf = (names: (keyof Draft)[]): Partial<Draft> => Object.fromEntries(names.map((name) => [name, blank[name]]));

/** What was typed outlasts a look at another tab of the dashboard. */
const drafts = new Map<string, Draft>();

addEventListener(
  "beforeunload",
  (event) => [...drafts.values()].some((draft) => countSet(draft, outOfSight) > 0) && event.preventDefault(),
);

export interface NewDraft extends Drafting {
  /** Empties the form once its link is made, but for the domain and whatever was typed in the meantime. */
  forget: (sent: Draft) => void;
}

export function useNewDraft(space: string, prefill: Pick<Draft, "url" | "title">): NewDraft {
  useState(() => prefill.url && drafts.set(space, { ...blank, ...prefill }));
  const [, redraw] = useState(0);
  const current = () => drafts.get(space) ?? blank;
  const change = (changes: Partial<Draft>) => {
    drafts.set(space, { ...current(), ...changes });
    redraw((n) => n + 1);
  };
  const forget = (sent: Draft) => change(blankOf(parts.filter((name) => name !== "domain" && current()[name] === sent[name])));
  return { draft: current(), change, forget };
}
