import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** @param {RegExp} pattern */
export function sources(pattern) {
  return readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((file) => pattern.test(file))
    .sort()
    .map((file) => join("src", file));
}

/**
 * A texts.json gives, for each English text, its Simplified and its Traditional Chinese.
 * @returns {{file: string, entries: [string, string[]][]}[]}
 */
export function catalogs() {
  return sources(/texts\.json$/).map((file) => ({ file, entries: Object.entries(JSON.parse(readFileSync(file, "utf8"))) }));
}
