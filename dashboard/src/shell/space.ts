import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { t } from "../language";
import { href } from "./router";

export type Space = Schema<"Space">;

/** The space that the page is about. */
export interface Here {
  space: Space;
  /** The space's ID, as calls take it. */
  id: string;
  /** Both are false in a banned space, except for an administrator. */
  canEdit: boolean;
  canManage: boolean;
  /** The address of one of the space's pages, such as `at("settings/members")`. */
  at: (page: string, query?: Parameters<typeof href>[1]) => string;
  /** Call it after changing the space or one's own role. */
  reload: () => void;
}

export const HereContext = createContext<Here | undefined>(undefined);

export function useHere(): Here {
  const here = useContext(HereContext);
  if (!here) throw new Error("this page is outside any space");
  return here;
}

export const spaceName = (space: Space) => space.name || space.handle;

export const roleNames: Record<string, string> = { owner: t("Owner"), editor: t("Editor"), viewer: t("Viewer") };

export const accountName = (id: number, username?: string) => username || t("Account {id}", { id: String(id) });

/** Names the actors in a space's history. Null is Jaunt itself. */
export function useActorNames(space: string): (account: number | null) => string {
  const members = useLoad(
    () => sure(api.GET("/spaces/{id}/members", { params: { path: { id: space }, query: { limit: 1000 } } })),
    [space],
  );
  return (account) => (account ? accountName(account, members.data?.items?.find((m) => m.account === account)?.username) : "Jaunt");
}

const listChanged = "jaunt:spaces";

/** Call it after making, renaming, leaving or deleting a space. */
export const refreshSpaces = () => dispatchEvent(new Event(listChanged));

export function onSpacesChanged(react: () => void) {
  addEventListener(listChanged, react);
  return () => removeEventListener(listChanged, react);
}
