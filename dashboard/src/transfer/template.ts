/** Headers are compared by their letters and digits, as on the server. */
const nameOf = (header: string) =>
  header
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}]/gu, "");

/** How a request names a column: by its header if that is safe, and else by its number. */
export function referenceTo(columns: string[], index: number): string {
  const header = columns[index]?.trim() ?? "";
  const unique = columns.filter((other) => nameOf(other) === nameOf(header)).length === 1;
  return unique && nameOf(header) && !/[{}]/.test(header) ? header : String(index + 1);
}

/** It is -1 if there is none. */
export function findColumn(columns: string[], reference: string): number {
  const only = (fits: (header: string) => boolean) => (columns.filter(fits).length === 1 ? columns.findIndex(fits) : undefined);
  const number = /^\d+$/.test(reference) && Number(reference) <= columns.length ? Number(reference) : 0;
  return (
    only((header) => header.trim() === reference) ??
    only((header) => nameOf(header) !== "" && nameOf(header) === nameOf(reference)) ??
    number - 1
  );
}

function escaped(value: string, inQuery: boolean): string {
  const all = encodeURIComponent(value.toWellFormed()).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return inQuery ? all : all.replace(/%(24|26|2B|3A|3D|40)/g, (code) => decodeURIComponent(code));
}

/** Shows what the server will make of a row. A name that is no column's stays in its braces. */
export function fillTemplate(template: string, columns: string[], row: string[]): string {
  return template.replace(/\{([^{}]*)\}/g, (whole, name: string, place: number) => {
    const value = row[findColumn(columns, name.trim())];
    return value === undefined ? whole : escaped(value.trim(), /[?#]/.test(template.slice(0, place).replace(/\{[^{}]*\}/g, "")));
  });
}
