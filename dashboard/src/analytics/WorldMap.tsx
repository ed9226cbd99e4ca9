import { useState } from "preact/hooks";
import { useLoad } from "../api/load";
import { plural, t } from "../language";
import { navigate } from "../shell/router";
import { countryName } from "../ui/format";
import { Await } from "../ui/states";
import { useRanking } from "./source";
import { useView } from "./view";

const allPlaces = 300;

/** The list beside it is its equivalent for keyboards and screen readers. */
export function WorldMap() {
  const atlas = useLoad(() => import("world-map"), []);
  const { withRow } = useView();
  const rows = useRanking("country", allPlaces).data?.rows.filter(({ key }) => key) ?? [];
  const [hover, setHover] = useState<{ code: string; x: number; y: number }>();
  const clicks = new Map(rows.map((row) => [row.key, row.clicks]));
  const top = Math.max(...clicks.values(), 1);

  const place = (code: string) => {
    const count = clicks.get(code);
    return {
      "data-place": code,
      class: count ? "visited" : undefined,
      // The square root keeps one large place from washing out the rest.
      style: count ? { "--heat": `${22 + 78 * Math.sqrt(count / top)}%` } : undefined,
      onClick: count ? () => navigate(withRow("country", { key: code })) : undefined,
    };
  };
  const follow = (event: PointerEvent) => {
    const code = event.target instanceof SVGElement && event.target.dataset.place;
    const box = (event.currentTarget as Element).getBoundingClientRect();
    setHover(code ? { code, x: (event.clientX - box.left) / box.width, y: event.clientY - box.top } : undefined);
  };
  return (
    <Await of={atlas}>
      {({ default: { width, height, outlines, dots } }) => (
        <div class="stats-map">
          <svg
            viewBox={`0 0 ${width} ${height}`}
            role="img"
            aria-label={t("Map of clicks by country and region")}
            onPointerMove={follow}
            onPointerLeave={() => setHover(undefined)}
          >
            {Object.entries(outlines).map(([code, outline]) => (
              <path key={code} d={outline} {...place(code)} />
            ))}
            {Object.entries(dots).map(([code, [x, y]]) => clicks.has(code) && <circle key={code} cx={x} cy={y} r={7} {...place(code)} />)}
          </svg>
          {hover && (
            <p class="stats-tip" style={{ left: `${hover.x * 100}%`, top: `${hover.y}px`, translate: `${-hover.x * 100}% -130%` }}>
              <strong>{countryName(hover.code)}</strong> {plural(clicks.get(hover.code) ?? 0, "{count} click", "{count} clicks")}
            </p>
          )}
          <small>{t("Map data: Natural Earth. Its lines imply no position on any border or territory.")}</small>
        </div>
      )}
    </Await>
  );
}
