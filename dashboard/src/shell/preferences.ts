import { boot } from "../boot";

/** Preferences are cookies, so that the server's own pages follow them too. */
type Preference = "jaunt_lang" | "jaunt_theme";

export function preference(name: Preference): string {
  return document.cookie.match(new RegExp(`(?:^|; )${name}=([^;]*)`))?.[1] ?? "";
}

/** An empty value goes back to the browser's choice. */
export function prefer(name: Preference, value: string) {
  document.cookie = `${name}=${value}; path=${boot.base}/; max-age=${value ? 400 * 86400 : 0}; samesite=lax`;
}
