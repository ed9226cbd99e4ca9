import { useEffect, useRef, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import type { Link } from "../links/link";

const pause = 2000;

/** Runs a check now and then while `wanted`, one at a time. A failed one is silent, since the next may succeed. */
export function useWatch(check: () => Promise<void>, wanted: boolean, every = pause) {
  const latest = useRef(check);
  latest.current = check;
  useEffect(() => {
    if (!wanted) return;
    let busy = false;
    const timer = setInterval(async () => {
      if (busy || document.hidden) return;
      busy = true;
      await latest.current().catch(() => undefined);
      busy = false;
    }, every);
    return () => clearInterval(timer);
  }, [wanted, every]);
}

async function byCode({ id, space }: Link, code: string) {
  const { items } = await sure(api.GET("/links", { params: { query: { space: String(space), code, status: "all" } } }));
  return items.find((link) => link.id === id);
}

/** A lost code leads to another link, so then only the conflict says where this one went. */
async function reread(link: Link) {
  let same = await byCode(link, link.code);
  // The server reads the link before the verdict, and the code may have been lost in between.
  if (same && !same.provisional) same = await byCode(link, link.code);
  if (same) return same;
  const query = { space: String(link.space), with_dismissed: true, limit: 1000 };
  const { items } = await sure(api.GET("/conflicts", { params: { query } }));
  const lost = items.find(({ kind, subject, wanted }) => kind === "code" && subject === link.id && wanted === link.code);
  return lost && byCode(link, lost.given);
}

/** Tells of the provisional links that settle or lose their codes. */
export function useSettling(links: Link[] | undefined, onChanged: (link: Link) => void) {
  const waiting = (links ?? []).filter((link) => link.provisional).sort((a, b) => Date.parse(a.updated_at) - Date.parse(b.updated_at));
  useWatch(async () => {
    for (const link of waiting) {
      const now = await reread(link);
      // Claims settle in their order, so a long outage costs one call a round.
      if (now?.provisional && now.code === link.code) return;
      if (now) onChanged(now);
    }
  }, waiting.length > 0);
}

/** Gives the link as it is once its code has settled, and until then as it was. */
export function useSettledLink<Given extends Link | undefined>(given: Given): Given | Link {
  const [news, setNews] = useState<{ of: Given; link: Link }>();
  const link = news && news.of === given ? news.link : given;
  useSettling(link && [link], (now) => setNews({ of: given, link: now }));
  return link;
}
