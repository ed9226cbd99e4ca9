import { useLayoutEffect, useReducer } from "preact/hooks";
import { boot } from "../boot";

const root = `${boot.base}/-/`;
/** The server draws the other pages below the root itself. */
const drawnHere = /^(new|account|(spaces|admin|share)\/.*)?$/;

type Query = Record<string, string | number | undefined>;

/** The address of a page, such as `href("admin/review", { status: "open" })`. Empty values are left out. */
export function href(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined || value === "" ? [] : [[name, String(value)]]));
  return root + path + (given.length > 0 ? `?${new URLSearchParams(given)}` : "");
}

export function navigate(address: string, { replace = false } = {}) {
  const samePage = new URL(address, location.href).pathname === location.pathname;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  if (!samePage) scrollTo(0, 0);
}

let held: { address: string; onAttempt: () => void; onLink?: (address: string) => void } | undefined;

/** Makes Back and Forward, and with `onLink` links too, stay at the present address, until the function that it gives is called. */
export function holdAddress(onAttempt: () => void, onLink?: (address: string) => void): () => void {
  held = { address: location.href, onAttempt, onLink };
  return () => (held = undefined);
}

// It comes before the listeners that redraw. The events of navigate() are not trusted, and so pass.
addEventListener("popstate", (event) => {
  if (!held || !event.isTrusted) return;
  event.stopImmediatePropagation();
  history.pushState(null, "", held.address);
  held.onAttempt();
});

export interface Route {
  /** The parts of the path after /-/. */
  parts: string[];
  query: Record<string, string | undefined>;
  /** The present address with some parameters changed. Undefined removes one. */
  withQuery: (changes: Query) => string;
}

export function useRoute(): Route {
  const [, redraw] = useReducer<number, Event>((n) => n + 1, 0);
  useLayoutEffect(() => {
    addEventListener("popstate", redraw);
    return () => removeEventListener("popstate", redraw);
  }, [redraw]);
  const path = location.pathname.slice(root.length);
  const query = Object.fromEntries(new URLSearchParams(location.search));
  return { parts: path.split("/").filter(Boolean), query, withQuery: (changes) => href(path, { ...query, ...changes }) };
}

addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a[href]") : null;
  if (!(link instanceof HTMLAnchorElement) || link.target || link.hasAttribute("download") || link.hash) return;
  if (event.defaultPrevented || event.button !== 0 || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (link.origin === location.origin && link.pathname.startsWith(root) && drawnHere.test(link.pathname.slice(root.length))) {
    event.preventDefault();
    (held?.onLink ?? navigate)(link.href);
  }
});
