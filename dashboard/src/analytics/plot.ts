import uPlot from "uplot";
import { formatCompact } from "../ui/format";

export interface Lines {
  ticks: string[];
  /** Ticks stand on multiples of one of these. */
  steps: number[];
  present: number[];
  previous: number[];
  unfinished: boolean;
  whole: boolean;
}

export interface Plot {
  /** Moves the cursor to a period, or hides it. */
  point: (index: number | undefined) => void;
  destroy: () => void;
}

/** A canvas cannot read light-dark(), so an element resolves it. */
function colour(box: HTMLElement, value: string): string {
  box.style.color = value;
  return getComputedStyle(box).color;
}

const wholeSteps = Array.from({ length: 12 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

/** Draws into box, and follows its size and the theme. onCursor gets the period under the cursor, and its place from 0 to 1. */
export function plot(box: HTMLElement, lines: Lines, onCursor: (at?: { index: number; across: number }) => void): Plot {
  const { ticks, present, previous, unfinished } = lines;
  const last = present.length - 1;
  const paint = (value: string) => () => colour(box, value);
  const [accent, soft] = [paint("var(--accent)"), paint("var(--soft)")];
  const axis = { stroke: soft, font: "12px system-ui, sans-serif", ticks: { show: false } };
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const column = (value: (i: number) => number | undefined) => ticks.map((_, i) => value(i) ?? null);
  const chart = new uPlot(
    {
      ...size(),
      padding: [10, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { size: 8 } },
      scales: {
        x: { time: false, range: ticks.length > 1 ? [0, ticks.length - 1] : [-1, 1] },
        y: { range: (_, __, most) => [0, Math.max(most * 1.08, lines.whole ? 4 : 1)] },
      },
      axes: [
        {
          ...axis,
          size: 30,
          gap: 9,
          space: 76,
          incrs: lines.steps,
          grid: { show: false },
          values: (_, at) => at.map((i) => ticks[i] ?? ""),
        },
        {
          ...axis,
          size: 46,
          space: 44,
          incrs: lines.whole ? wholeSteps : undefined,
          grid: { stroke: paint("var(--line)"), width: 1 },
          values: (_, at) => at.map(formatCompact),
        },
      ],
      series: [
        {},
        { stroke: paint("color-mix(in srgb, var(--edge) 65%, transparent)"), width: 1.5, points: { show: false } },
        {
          stroke: accent,
          fill: paint("color-mix(in srgb, var(--accent) 12%, transparent)"),
          width: 2,
          points: { show: last - Number(unfinished) === 0, fill: accent },
        },
        { stroke: accent, width: 2, dash: [2 * devicePixelRatio, 4 * devicePixelRatio], points: { show: last === 0, fill: accent } },
      ],
      hooks: {
        setCursor: [
          ({ cursor: { idx: index }, valToPos }) =>
            onCursor(index == null ? undefined : { index, across: valToPos(index, "x", true) / devicePixelRatio / box.clientWidth }),
        ],
      },
    },
    [
      ticks.map((_, i) => i),
      column((i) => previous[i]),
      column((i) => (unfinished && i === last ? undefined : present[i])),
      column((i) => (unfinished && i >= last - 1 ? present[i] : undefined)),
    ],
    box,
  );

  const resizing = new ResizeObserver(() => chart.setSize(size()));
  resizing.observe(box);
  const repaint = () => chart.redraw();
  const chosenTheme = new MutationObserver(repaint);
  chosenTheme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  const systemTheme = matchMedia("(prefers-color-scheme: dark)");
  systemTheme.addEventListener("change", repaint);
  return {
    point: (index) => chart.setCursor(index === undefined ? { left: -10, top: -10 } : { left: chart.valToPos(index, "x"), top: 1 }),
    destroy() {
      resizing.disconnect();
      chosenTheme.disconnect();
      systemTheme.removeEventListener("change", repaint);
      chart.destroy();
    },
  };
}
