import type { Schema } from "../api/client";
import { locale, t } from "../language";
import { countryName } from "../ui/format";

export type Row = Schema<"StatsRow">;

/** What clicks can be grouped and filtered by, as the API names it. */
export const dimensionNames = {
  link: t("Link"),
  domain: t("Domain"),
  referrer: t("Referrer"),
  source: t("Channel"),
  country: t("Country or region"),
  region: t("State or province"),
  city: t("City"),
  device: t("Device"),
  browser: t("Browser"),
  os: t("System"),
  language: t("Language"),
  utm_campaign: t("Campaign"),
  utm_source: t("UTM source"),
  utm_medium: t("UTM medium"),
  variant: t("Variant"),
};

export type Dimension = keyof typeof dimensionNames;

export const dimensions = Object.keys(dimensionNames) as Dimension[];

const devices = new Map(Object.entries({ desktop: t("Desktop"), mobile: t("Phone"), tablet: t("Tablet") }));
const languageNames = new Intl.DisplayNames(locale, { type: "language" });

function languageName(tag: string): string {
  try {
    return languageNames.of(tag) ?? tag;
  } catch {
    return tag;
  }
}

export function valueName(dimension: Dimension, value: string): string {
  if (!value) return dimension === "referrer" ? t("Direct") : /^(utm_|source|variant)/.test(dimension) ? t("None") : t("Unknown");
  if (dimension === "country") return countryName(value);
  if (dimension === "language") return languageName(value);
  if (dimension === "device") return devices.get(value) ?? value;
  return dimension === "source" && value === "qr" ? t("QR code") : value;
}

/** A shared page is not told the codes of guarded and deleted links. */
export function linkName(id: number | string, code?: string): string {
  return code ? `/${code}` : t("Link {id}", { id: String(id) });
}

export const rowName = (dimension: Dimension, row: Row) => (row.link_id ? linkName(row.link_id, row.key) : valueName(dimension, row.key));

const percents = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 0 });

export function formatShare(part: number, whole: number): string {
  const share = whole ? part / whole : 0;
  return share > 0 && share < 0.005 ? `<${percents.format(0.01)}` : percents.format(share);
}
