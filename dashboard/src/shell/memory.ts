import { boot } from "../boot";

// A browser may refuse storage. Then nothing is remembered, and all else works.

const keyOf = (name: string) => `jaunt.${boot.account}.${name}`;

export function remembered(name: string): string {
  try {
    return localStorage.getItem(keyOf(name)) ?? "";
  } catch {
    return "";
  }
}

export function remember(name: string, value: string) {
  try {
    localStorage.setItem(keyOf(name), value);
  } catch {
    return;
  }
}
