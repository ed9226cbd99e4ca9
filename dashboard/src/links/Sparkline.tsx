import { useEffect, useRef, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { useHere } from "../shell/space";
import { timeZone } from "../ui/format";
import type { Link } from "./link";

const perCall = 100;
const [width, height] = [96, 28];

/** Gives each link's clicks on the last 14 days. It asks once for each link. */
export function useRecentClicks(links: Link[]): Record<number, number[]> {
  const { id: space } = useHere();
  const [recent, setRecent] = useState<Record<number, number[]>>({});
  const asked = useRef(new Set<number>());
  useEffect(() => {
    const wanted = links.filter((link) => link.clicks > 0 && !asked.current.has(link.id)).map((link) => link.id);
    wanted.forEach((id) => asked.current.add(id));
    for (let from = 0; from < wanted.length; from += perCall) {
      const ids = wanted.slice(from, from + perCall);
      sure(api.GET("/sparklines", { params: { query: { space, link_ids: ids.join(), days: 14, tz: timeZone } } })).then(
        ({ items }) =>
          setRecent((known) => ({ ...known, ...Object.fromEntries((items ?? []).map((item) => [item.link_id, item.clicks])) })),
        // The list is whole without them.
        () => ids.forEach((id) => asked.current.delete(id)),
      );
    }
  }, [links, space]);
  return recent;
}

export function Sparkline({ days = [] }: { days?: number[] }) {
  const peak = Math.max(0, ...days);
  const points = days.map((clicks, i) => `${(i * width) / (days.length - 1)},${height - 1 - (clicks / peak) * (height - 3)}`).join(" ");
  return (
    <svg class="link-sparkline wide-only" viewBox={`0 0 ${width} ${height}`} width={width} height={height} aria-hidden="true">
      {peak > 0 && <polygon points={`0,${height} ${points} ${width},${height}`} />}
      {peak > 0 && <polyline points={points} />}
    </svg>
  );
}
