import { boot } from "./boot";
import { preference } from "./shell/preferences";

export const languages = { en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };
export type Language = keyof typeof languages;

function match(tag: string): Language | undefined {
  if (/^en\b/i.test(tag)) return "en";
  if (/^zh\b/i.test(tag)) return /^zh-(hant|tw|hk|mo)/i.test(tag) ? "zh-Hant" : "zh-Hans";
}

export const language = [preference("jaunt_lang"), ...navigator.languages].map(match).find(Boolean) ?? "en";

/** For dates and numbers. It keeps the browser's region, so en-GB puts the day first. */
export const locale = navigator.languages.find((tag) => match(tag) === language && /^[a-z]{2}(-[a-z]{2,4})*$/i.test(tag)) ?? language;

document.documentElement.lang = language;

// Every module that has texts waits for this, so t() works in a constant too.
const catalog: Record<string, string> =
  language === "en"
    ? {}
    : await fetch(`${boot.base}/-/app/${language}.json`)
        .then((answer) => answer.json())
        .catch(() => ({}));

type Values = Record<string, string | number>;

/** Translates a literal, and fills in its {placeholders}. The translations are in the texts.json files. */
export function t(text: string, values: Values = {}): string {
  return (catalog[text] ?? text).replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? value.toLocaleString(locale) : value;
  });
}

/** Is like t(), with the count as {count}. Chinese has one form, so only `many` is translated. */
export function plural(count: number, one: string, many: string, values: Values = {}): string {
  return t(count === 1 && language === "en" ? one : many, { count, ...values });
}
