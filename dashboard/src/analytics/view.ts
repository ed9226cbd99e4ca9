import { useRoute } from "../shell/router";
import { type Dimension, type Row, dimensions } from "./dimensions";
import { defaultRange, rangeOf } from "./range";

const parameterOf = (dimension: Dimension) => (dimension === "link" ? "link_id" : dimension);
const filterNames = ["tag", "unknown", ...dimensions.map(parameterOf)];

/** The page's whole state, which lives in its address. The functions give the addresses of other states. */
export function useView() {
  const { query, withQuery } = useRoute();
  const filters: Record<string, string> = Object.fromEntries(filterNames.flatMap((name) => (query[name] ? [[name, query[name]]] : [])));
  // A link has one domain, and the API takes only one of the two.
  if (filters.link_id) delete filters.domain;
  const unknown = filters.unknown?.split(",") ?? [];

  /** An empty value selects the clicks that have none, and undefined ends the filter. */
  const withFilter = (dimension: Dimension, value: string | undefined) =>
    withQuery({
      [parameterOf(dimension)]: value,
      unknown: [...unknown.filter((name) => name !== dimension), ...(value === "" ? [dimension] : [])].join(","),
    });
  const chosen = (dimension: Dimension) => filters[parameterOf(dimension)] ?? (unknown.includes(dimension) ? "" : undefined);
  return {
    query,
    withQuery,
    filters,
    range: rangeOf(query),
    chosen,
    withFilter,
    /** Choosing a row again lets it go. */
    withRow(dimension: Dimension, row: Pick<Row, "key" | "link_id">) {
      const value = String(row.link_id ?? row.key);
      return withFilter(dimension, chosen(dimension) === value ? undefined : value);
    },
    withoutFilters: withQuery(Object.fromEntries(filterNames.map((name) => [name, undefined]))),
    withRange: (id: string) => withQuery({ range: id === defaultRange ? undefined : id, from: undefined, to: undefined, by: undefined }),
  };
}
