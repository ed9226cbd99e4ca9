import { useState } from "preact/hooks";

let last = 0;

export function useUniqueID(): string {
  return useState(() => `id-${++last}`)[0];
}
