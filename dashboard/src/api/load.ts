import { type Inputs, useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Page } from "./client";
import { type Refusal, refusalOf } from "./refusal";

export interface Loaded<T> {
  /** The last answer stays while the next one loads. */
  data?: T;
  failure?: Refusal;
  busy: boolean;
  reload: () => void;
  update: (change: (data: T) => T) => void;
}

/** Loads again whenever an input changes. An answer that comes too late is dropped. */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: Inputs): Loaded<T> {
  const [state, setState] = useState<Pick<Loaded<T>, "data" | "failure" | "busy">>({ busy: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const run = new AbortController();
    setState((before) => ({ data: before.data, busy: true }));
    load(run.signal).then(
      (data) => run.signal.aborted || setState({ data, busy: false }),
      (error) => run.signal.aborted || setState({ failure: refusalOf(error), busy: false }),
    );
    return () => run.abort();
    // eslint-disable-next-line react-hooks/exhaustive-deps -- The rule checks the caller's list.
  }, [...inputs, round]);
  const reload = useCallback(() => {
    // It is busy from now on, so that the next drawing does not act on the old answer.
    setState((before) => ({ data: before.data, busy: true }));
    setRound((n) => n + 1);
  }, []);
  const update = useCallback((change: (data: T) => T) => setState((s) => (s.data === undefined ? s : { ...s, data: change(s.data) })), []);
  return { ...state, reload, update };
}

export interface Pages<T> extends Loaded<T[]> {
  /** Absent on the last page. */
  more?: () => Promise<void>;
}

/** Is useLoad for a list. Its cursor is undefined for the first page. */
export function usePages<T>(load: (cursor: string | undefined, signal?: AbortSignal) => Promise<Page<T>>, inputs: Inputs): Pages<T> {
  // It is aborted once the list is another, whose cursor may well be the same.
  const listing = useRef<AbortSignal>();
  // eslint-disable-next-line react-hooks/exhaustive-deps -- The rule checks the caller's list.
  const pages = useLoad((signal) => load(undefined, (listing.current = signal)), inputs);
  const { update } = pages;
  const cursor = pages.busy ? undefined : pages.data?.next_cursor;
  const latest = useRef(load);
  latest.current = load;
  const more = useCallback(async () => {
    const signal = listing.current;
    const next = await latest.current(cursor ?? undefined);
    if (signal?.aborted) return;
    update((shown) => (shown.next_cursor === cursor ? { ...next, items: [...(shown.items ?? []), ...(next.items ?? [])] } : shown));
  }, [cursor, update]);
  return {
    ...pages,
    data: pages.data && (pages.data.items ?? []),
    update: useCallback((change) => update((shown) => ({ ...shown, items: change(shown.items ?? []) })), [update]),
    more: cursor ? more : undefined,
  };
}
