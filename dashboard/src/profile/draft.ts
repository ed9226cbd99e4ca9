import { useEffect, useState } from "preact/hooks";
import type { Schema } from "../api/client";
import type { Space } from "../shell/space";

export type Page = Schema<"PublicPage">;
export type Chosen = Schema<"PublicPageLink">;

export const maxLinks = 50;
export const maxLabel = 100;

export interface Draft {
  name: string;
  description: string;
  links: Chosen[];
}

/** What was typed outlasts a look at another tab of the dashboard. */
const unsaved = new Map<number, Partial<Draft>>();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

const essence = (value: string | Chosen[]) => JSON.stringify(Array.isArray(value) ? value.map(({ id, label }) => [id, label]) : value);

/** Lays the parts that were changed over what is saved, so that saving leaves the others to whoever else edits them. */
export function useDraft(space: Space, page: Page) {
  const saved: Draft = { name: space.name, description: space.description, links: page.links ?? [] };
  const [edits, setEdits] = useState(unsaved.get(space.id) ?? {});
  const changes: Partial<Draft> = Object.fromEntries(
    Object.entries(edits).filter(([part, value]) => essence(value) !== essence(saved[part as keyof Draft])),
  );
  const changed = Object.keys(changes).length > 0;
  useEffect(() => void (changed ? unsaved.set(space.id, edits) : unsaved.delete(space.id)), [space.id, edits, changed]);
  return {
    draft: { ...saved, ...changes },
    changes,
    changed,
    edit: (parts: Partial<Draft>) => setEdits((before) => ({ ...before, ...parts })),
    /** Forgets the parts, unless they have been edited again since. */
    forget: (parts: Partial<Draft>) =>
      setEdits((now) => Object.fromEntries(Object.entries(now).filter(([part, value]) => value !== parts[part as keyof Draft]))),
  };
}

export const bareAddress = (link: Pick<Chosen, "short_url">) => decodeURI(link.short_url).replace(/^https?:\/\//, "");
