import { locale, t } from "../language";
import { formatNumber } from "../ui/format";
import { type Unit, reachesToday, startOf, unitsFor } from "./range";
import { type Stats, useFigures } from "./source";
import { useView } from "./view";

interface Counts {
  clicks: number;
  visitors: number;
  undated?: number;
}

export const metrics = {
  clicks: { name: t("Clicks"), of: (c: Counts) => c.clicks, format: formatNumber },
  visitors: { name: t("Visitors"), of: (c: Counts) => c.visitors, format: formatNumber },
  repeats: {
    name: t("Clicks per visitor"),
    of: (c: Counts) => (c.visitors ? (c.clicks - (c.undated ?? 0)) / c.visitors : 0),
    format: (n: number) => n.toLocaleString(locale, { maximumFractionDigits: 2 }),
  },
};

export type Metric = (typeof metrics)[keyof typeof metrics];

export interface Timeline extends Stats {
  unit: Unit;
  /** How many of the rows have begun. */
  begun: number;
  /** Whether the last of those is still going on. */
  unfinished: boolean;
  /** The previous period's totals, only as far into it as the present one has come. */
  baseline?: Counts & { bots: number };
}

/** A shared link takes no finer times. */
const grain = 15 * 60_000;
const shortHistory = 4;

export function useTimeline() {
  const { range, query } = useView();
  const units = unitsFor(range);
  const wanted = units.find((unit) => unit === query.by);
  return useFigures(wanted ?? "", async (ask): Promise<Timeline> => {
    let unit = wanted ?? units[0];
    let stats = await ask({ group_by: unit, compare: range.from && "previous" });
    if (!range.from && !wanted && stats.rows.length <= shortHistory) stats = await ask({ group_by: (unit = "day") });

    const now = Date.now();
    const begun = stats.rows.filter(({ key }) => +startOf(key) <= now).length;
    const unfinished = begun > 0 && reachesToday(range);
    let baseline: Timeline["baseline"] = stats.previous;
    if (stats.previous && range.from && unfinished) {
      const { from, to } = stats.previous;
      const asFar = Math.ceil((Date.parse(from) + now - +startOf(range.from)) / grain) * grain;
      if (asFar > Date.parse(from) && asFar < Date.parse(to)) baseline = await ask({ from, to: new Date(asFar).toISOString() });
    }
    return { ...stats, unit, begun, unfinished, baseline };
  });
}
