import { type Page, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { accountName } from "../shell/space";

export const firstAdministrator = 10000;

export async function allPages<T>(load: (cursor?: string) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await load(cursor);
    all.push(...(page.items ?? []));
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return all;
}

/** Those beyond the first page go by their IDs. */
const firstPage = { limit: 1000 };

async function loadUsernames(space?: string): Promise<[number, string | undefined][]> {
  if (boot.admin) {
    const { items } = await sure(api.GET("/accounts", { params: { query: firstPage } }));
    return (items ?? []).map(({ id, username }) => [id, username]);
  }
  if (!space) return [];
  const { items } = await sure(api.GET("/spaces/{id}/members", { params: { path: { id: space }, query: firstPage } }));
  return (items ?? []).map(({ account, username }) => [account, username]);
}

/** The accounts that the viewer may know: for an administrator all, and otherwise the space's members. */
export function useAccounts(space?: string) {
  const usernames = new Map([[boot.account, boot.username], ...(useLoad(() => loadUsernames(space), [space]).data ?? [])]);
  return { ids: [...usernames.keys()], nameOf: (id: number | null) => (id ? accountName(id, usernames.get(id)) : "Jaunt") };
}

export const spaceLabel = (id: number, handle?: string) => handle || t("Space {id}", { id: String(id) });

/** Names spaces on a page that spans several. */
export function useSpaceNames(wanted = true): (id: number) => string {
  const spaces = useLoad(async () => (wanted ? sure(api.GET("/spaces", { params: { query: firstPage } })) : undefined), [wanted]);
  const handles = new Map(spaces.data?.items?.map(({ id, handle }) => [id, handle]));
  return (id) => spaceLabel(id, handles.get(id));
}
