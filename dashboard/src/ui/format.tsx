import { locale, t } from "../language";

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const dates = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const distances = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
const compacts = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
const countries = new Intl.DisplayNames(locale, { type: "region" });

type Moment = string | number | Date;

export const formatDate = (at: Moment) => dates.format(new Date(at));
export const formatMoment = (at: Moment) => moments.format(new Date(at));
export const formatNumber = (n: number) => n.toLocaleString(locale);
export const formatCompact = (n: number) => (n < 10_000 ? formatNumber(n) : compacts.format(n));
export const countryName = (code: string) => (/^[A-Z]{2}$/.test(code) ? (countries.of(code) ?? code) : code);

const units = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Such as "3 days ago" or "in 2 months". */
export function formatDistance(at: Moment): string {
  const seconds = (new Date(at).getTime() - Date.now()) / 1000;
  if (seconds > -60 && seconds < 1) return t("just now");
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size * (size > 86400 ? 2 : 1)) ?? ["second", Infinity];
  return distances.format(Math.round(seconds / size), unit);
}

/** A distance in time, with the exact moment on hover. */
export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {formatDistance(at)}
    </time>
  );
}
