import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Schema } from "../api/client";
import { type Loaded, useLoad } from "../api/load";
import type { paths } from "../api/schema";
import { timeZone } from "../ui/format";
import type { Dimension } from "./dimensions";
import { useView } from "./view";

export type Stats = Schema<"Stats">;
export type Question = NonNullable<paths["/stats"]["get"]["parameters"]["query"]>;
export type Ask = (question: Question, signal?: AbortSignal) => Promise<Stats>;

/** Where the figures come from: a member's session, or a shared link. */
export interface Source {
  ask: Ask;
  /** It grows when the figures are to be read again. */
  round: number;
  /** Whether it covers a single link, whatever the filters. */
  oneLink?: boolean;
}

export const SourceContext = createContext<Source | undefined>(undefined);

export function useSource(): Source {
  const source = useContext(SourceContext);
  if (!source) throw new Error("these figures have no source");
  return source;
}

/** The server runs four queries at once for everybody, and a query's wait counts against its time limit. */
const atOnce = 2;
/** A refresh waits this many times as long as a query took, so an open page cannot keep a large server busy. */
const restFactor = 20;
const waiting: (() => void)[] = [];
let running = 0;
let restUntil = 0;

export async function inTurn<T>(query: () => Promise<T>): Promise<T> {
  if (running < atOnce) running++;
  else await new Promise<void>((start) => waiting.push(start));
  const began = performance.now();
  try {
    return await query();
  } finally {
    const ended = performance.now();
    restUntil = Math.max(restUntil, ended + restFactor * (ended - began));
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

export const isRested = () => running === 0 && performance.now() > restUntil;

/** Loads with the page's filters and range, again whenever they or `variety` change. */
export function useFigures<T>(variety: string, load: (ask: (more: Question) => Promise<Stats>) => Promise<T>): Loaded<T> {
  const { ask, round } = useSource();
  const { filters, range } = useView();
  const selection = { ...filters, from: range.from, to: range.to, tz: timeZone };
  const identity = `${variety} ${JSON.stringify(selection)}`;
  // eslint-disable-next-line react-hooks/exhaustive-deps -- The identity stands for the selection and for load.
  return useLoad((signal) => load((more) => inTurn(() => ask({ ...selection, ...more }, signal))), [identity, ask, round]);
}

/** It names its dimension, since it stays on the page while another one loads. */
export type Ranking = Stats & { dimension: Dimension };

export function useRanking(dimension: Dimension, limit: number): Loaded<Ranking> {
  return useFigures(`${dimension} ${limit}`, async (ask) => ({ ...(await ask({ group_by: dimension, limit })), dimension }));
}
