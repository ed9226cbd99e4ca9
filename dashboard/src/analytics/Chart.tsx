import { useEffect, useRef, useState } from "preact/hooks";
import { useLoad } from "../api/load";
import { t } from "../language";
import { Await } from "../ui/states";
import type { Plot, plot } from "./plot";
import { periodName, tickName } from "./range";
import type { Metric, Timeline } from "./timeline";

interface ChartProps {
  timeline: Timeline;
  metric: Metric;
}

const steps = {
  hour: [1, 2, 3, 6, 12, 24, 48, 96, 168, 336],
  day: [1, 2, 3, 4, 7, 14, 28, 56, 91, 182, 364, 728, 3640],
  month: [1, 2, 3, 6, 12, 24, 60, 120, 1200],
};

export function Chart(props: ChartProps) {
  const library = useLoad(() => import("./plot"), []);
  return <Await of={library}>{({ plot }) => <Drawn {...props} draw={plot} />}</Await>;
}

/** To a keyboard and a screen reader it is a slider over the periods. */
function Drawn({ timeline, metric, draw }: ChartProps & { draw: typeof plot }) {
  const box = useRef<HTMLDivElement>(null);
  const drawn = useRef<Plot>();
  const [cursor, setCursor] = useState<{ index: number; across: number }>();
  const { rows, previous, unit, begun, unfinished } = timeline;
  const reading = useRef<string>();
  useEffect(() => {
    reading.current = cursor && rows[cursor.index]?.key;
    // eslint-disable-next-line react-hooks/exhaustive-deps -- It must keep the period of the rows that were drawn.
  }, [cursor]);
  useEffect(() => {
    if (!box.current) return;
    const days = unit === "hour" && rows.length > 50;
    const lines = {
      ticks: rows.map(({ key }) => tickName(key, days ? "day" : unit)),
      steps: steps[unit].filter((step) => !days || step >= 24),
      present: rows.slice(0, begun).map(metric.of),
      previous: previous?.rows.map(metric.of) ?? [],
      unfinished,
      whole: Number.isInteger(metric.of({ clicks: 1, visitors: 2 })),
    };
    const chart = (drawn.current = draw(box.current, lines, setCursor));
    // New figures for the same periods leave the reader's place alone. The chart has its scales only after a microtask.
    const place = rows.findIndex(({ key }) => key === reading.current);
    queueMicrotask(() => chart.point(place < 0 ? undefined : place));
    return chart.destroy;
  }, [draw, rows, previous, unit, begun, unfinished, metric]);

  const index = cursor?.index ?? Math.max(begun - 1, 0);
  const readings = [index < begun ? rows[index] : undefined, previous?.rows[index]].flatMap((row, order) => {
    if (!row) return [];
    const name = periodName(row.key, unit);
    const going = order === 0 && unfinished && index === begun - 1;
    return { name: going ? t("{period}, so far", { period: name }) : name, value: metric.format(metric.of(row)), earlier: order > 0 };
  });
  const step = (event: KeyboardEvent) => {
    const next = { ArrowLeft: index - 1, ArrowDown: index - 1, ArrowRight: index + 1, ArrowUp: index + 1, Home: 0, End: begun - 1 }[
      event.key
    ];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    drawn.current?.point(Math.max(0, Math.min(next, rows.length - 1)));
  };
  return (
    <div
      class="stats-chart"
      role="slider"
      tabIndex={0}
      aria-label={t("{metric} over time", { metric: metric.name })}
      aria-valuemin={0}
      aria-valuemax={rows.length - 1}
      aria-valuenow={index}
      aria-valuetext={readings.map(({ name, value }) => `${name}: ${value}`).join("; ")}
      onKeyDown={step}
      onFocus={() => drawn.current?.point(index)}
      onBlur={() => drawn.current?.point(undefined)}
    >
      <div ref={box} class="stats-canvas" />
      {cursor && readings.length > 0 && (
        <div class="stats-tip" style={{ left: `${cursor.across * 100}%`, translate: `${-cursor.across * 100}% -30%` }}>
          {readings.map(({ name, value, earlier }) => (
            <p key={earlier} class="row">
              <i class={earlier ? "stats-key earlier" : "stats-key"} />
              <span class="grow">{name}</span> <strong>{value}</strong>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}
