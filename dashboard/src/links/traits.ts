import { locale, t } from "../language";
import { countryName } from "../ui/format";
import type { Kind } from "./rules";

export const devices = { desktop: t("Desktop"), mobile: t("Phone"), tablet: t("Tablet") };

/** Only suggestions: the server knows more names, and lists them when it refuses one. */
export const systems = ["iOS", "Android", "Windows", "macOS", "Linux", "ChromeOS", "HarmonyOS"];
export const browsers = ["Chrome", "Safari", "Firefox", "Edge", "Opera", "Samsung Internet", "WeChat"];

/** ICU also names unions, territories without a code of their own, and former states. */
const noCountries = /^(AC|CP|CQ|DG|EA|EU|EZ|IC|QO|TA|UN|XA|XB|ZZ)$/;

export function countries(): Record<string, string> {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const named = letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((code) => !noCountries.test(code) && new Intl.Locale(`und-${code}`).region === code && countryName(code) !== code)
    .map((code) => [code, countryName(code)] as const);
  return Object.fromEntries(named.sort((a, b) => a[1].localeCompare(b[1], locale)));
}

const weekday = new Intl.DateTimeFormat(locale, { weekday: "long" });

/** 1 January 2024 was a Monday. */
export const days = Object.fromEntries(
  ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].map((name, i) => [name, weekday.format(new Date(2024, 0, 1 + i))]),
);

export const kindNames: Record<Kind, string> = {
  country: t("Country or region"),
  device: t("Device"),
  os: t("System"),
  browser: t("Browser"),
  language: t("Language"),
  region: t("State or province"),
  city: t("City"),
  referrer: t("Referrer"),
  query: t("Query parameter"),
  address: t("IP address"),
  days: t("Day of the week"),
  hours: t("Time of day"),
  after: t("After"),
  before: t("Before"),
};
