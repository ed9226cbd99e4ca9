import { locale, t } from "../language";

export type Unit = "hour" | "day" | "month";

/** Dates in the viewer's zone, both included. All time has neither. */
export interface Range {
  id: string;
  label: string;
  from?: string;
  to?: string;
}

const pad = (n: number, width = 2) => String(n).padStart(width, "0");
export const dateKey = (at: Date) => `${pad(at.getFullYear(), 4)}-${pad(at.getMonth() + 1)}-${pad(at.getDate())}`;

/** The start of a row's period, or of a date. Date reads a bare date as UTC, and one with a time as local. */
export const startOf = (key: string) => new Date(key.length > 10 ? key : `${key.padEnd(10, "-01")}T00:00`);

function daysAgo(days: number): string {
  const at = new Date();
  at.setDate(at.getDate() - days);
  return dateKey(at);
}

function months(first: number, last: number): [string, string] {
  const now = new Date();
  return [
    dateKey(new Date(now.getFullYear(), now.getMonth() + first, 1)),
    dateKey(new Date(now.getFullYear(), now.getMonth() + last + 1, 0)),
  ];
}

export const defaultRange = "30d";

export const presets: { id: string; key: string; label: string; dates: () => string[] }[] = [
  { id: "today", key: "d", label: t("Today"), dates: () => [daysAgo(0), daysAgo(0)] },
  { id: "yesterday", key: "e", label: t("Yesterday"), dates: () => [daysAgo(1), daysAgo(1)] },
  { id: "7d", key: "w", label: t("Last 7 days"), dates: () => [daysAgo(6), daysAgo(0)] },
  { id: defaultRange, key: "t", label: t("Last 30 days"), dates: () => [daysAgo(29), daysAgo(0)] },
  { id: "90d", key: "q", label: t("Last 90 days"), dates: () => [daysAgo(89), daysAgo(0)] },
  { id: "month", key: "m", label: t("This month"), dates: () => months(0, 0) },
  { id: "12m", key: "y", label: t("Last 12 months"), dates: () => months(-11, 0) },
  { id: "all", key: "a", label: t("All time"), dates: () => [] },
];

const spans = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const isDate = (text?: string): text is string => text?.length === 10 && dateKey(startOf(text)) === text;

export function rangeOf({ range, from, to }: Record<string, string | undefined>): Range {
  if (isDate(from) && isDate(to) && from <= to) return { id: "custom", label: spans.formatRange(startOf(from), startOf(to)), from, to };
  const preset = presets.find(({ id }) => id === range);
  if (!preset) return rangeOf({ range: defaultRange });
  const [first, last] = preset.dates();
  return { id: preset.id, label: preset.label, from: first, to: last };
}

export const reachesToday = ({ to }: Range) => !to || to >= daysAgo(0);

/** The units that give a readable chart, the best first. */
export function unitsFor({ from, to }: Range): [Unit, ...Unit[]] {
  if (!from || !to) return ["month", "day"];
  const days = Math.round((+startOf(to) - +startOf(from)) / 86_400_000) + 1;
  if (days <= 2) return ["hour"];
  if (days <= 31) return ["day", "hour"];
  if (days <= 180) return ["day", "month"];
  return days <= 1100 ? ["month", "day"] : ["month"];
}

const format = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(locale, options);
const full = {
  hour: format({ weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
  day: format({ weekday: "short", year: "numeric", month: "short", day: "numeric" }),
  month: format({ year: "numeric", month: "long" }),
};
const brief = {
  hour: format({ hour: "numeric", minute: "2-digit" }),
  day: format({ month: "short", day: "numeric" }),
  month: format({ year: "numeric", month: "short" }),
};

export const periodName = (key: string, unit: Unit) => full[unit].format(startOf(key));
export const tickName = (key: string, unit: Unit) => brief[unit].format(startOf(key));
