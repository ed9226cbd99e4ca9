import { api, sure } from "../api/client";
import { useLoad } from "../api/load";

/** The hosts that the space can use, the default one first. */
export function useDomains(space: string): string[] {
  const listed = useLoad(() => sure(api.GET("/domains", { params: { query: { space, limit: 1000 } } })), [space]);
  const usable = listed.data?.items?.filter((domain) => domain.status === "active") ?? [];
  return usable.toSorted((a, b) => Number(b.default) - Number(a.default)).map(({ host }) => host);
}
