import { api, sure } from "../api/client";
import { type Refusal, invalid, refusalOf } from "../api/refusal";
import { plural, t } from "../language";
import { toast } from "../ui/toast";
import { type Link, type Patch, addressOf, patchLink, restoreLink, shortName } from "./link";

/** Something that can be done to links, and taken back. */
export interface Action {
  /** Gives the link as it then is. */
  apply: (link: Link) => Promise<Link>;
  undo: (before: Link) => Promise<Link>;
  report: (count: number) => string;
}

async function remove(link: Link): Promise<Link> {
  await sure(api.DELETE("/links/{code}", addressOf(link)));
  return { ...link, status: "deleted" };
}

/** A code leads to the last link that had it, which need not be this one. */
async function restore(link: Link): Promise<Link> {
  const taken = invalid("code", t("A newer link has taken its code. Duplicate it instead."));
  const query = { space: String(link.space), domain: link.domain, code: link.code, status: "deleted", limit: 1 };
  const newest = (await sure(api.GET("/links", { params: { query } }))).items?.[0];
  if (newest && newest.id > link.id) throw taken;
  return restoreLink(link).catch((error) => {
    // The server asks for a revision when the code leads to a live link.
    throw newest && refusalOf(error).code === "invalid_revision" ? taken : error;
  });
}

function setting<Name extends "paused" | "archived" | "expires_at">(name: Name, value: Patch[Name], report: Action["report"]): Action {
  return { apply: (link) => patchLink(link, { [name]: value }), undo: (before) => patchLink(before, { [name]: before[name] }), report };
}

/** Tags are set as a whole, so this reads them afresh to keep those that others have added. */
async function retag(link: Link, add: string[], drop: string[]): Promise<Link> {
  const { tags } = await sure(api.GET("/links/{code}", addressOf(link)));
  return patchLink(link, { tags: [...new Set([...(tags ?? []), ...add])].filter((tag) => !drop.includes(tag)) });
}

export const actions = {
  pause: setting("paused", true, (n) => plural(n, "Paused {count} link.", "Paused {count} links.")),
  resume: setting("paused", false, (n) => plural(n, "Resumed {count} link.", "Resumed {count} links.")),
  archive: setting("archived", true, (n) => plural(n, "Archived {count} link.", "Archived {count} links.")),
  unarchive: setting("archived", false, (n) =>
    plural(n, "Took {count} link out of the archive.", "Took {count} links out of the archive."),
  ),
  remove: {
    apply: remove,
    undo: restore,
    report: (n) => plural(n, "Deleted {count} link.", "Deleted {count} links."),
  } as Action,
  restore: {
    apply: restore,
    undo: remove,
    report: (n) => plural(n, "Restored {count} link.", "Restored {count} links."),
  } as Action,
  expire: (at: string | null) =>
    setting("expires_at", at, (n) => plural(n, "Changed the expiry of {count} link.", "Changed the expiry of {count} links.")),
  tag: (add: string[], drop: string[]): Action => ({
    apply: (link) => retag(link, add, drop),
    undo: (before) => {
      const had = (tag: string) => before.tags?.includes(tag);
      return retag(
        before,
        drop.filter(had),
        add.filter((tag) => !had(tag)),
      );
    },
    report: (n) => plural(n, "Changed the tags of {count} link.", "Changed the tags of {count} links."),
  }),
};

const atOnce = 4;

/** A link that is refused does not stop the others. */
async function each(links: Link[], work: (link: Link) => Promise<Link>) {
  const waiting = [...links];
  const done: { before: Link; after: Link }[] = [];
  const refused: { link: Link; refusal: Refusal }[] = [];
  const drain = async () => {
    for (let link = waiting.shift(); link; link = waiting.shift()) {
      try {
        done.push({ before: link, after: await work(link) });
      } catch (error) {
        refused.push({ link, refusal: refusalOf(error) });
      }
    }
  };
  await Promise.all(Array.from({ length: atOnce }, drain));
  const [first] = refused;
  const failure =
    first &&
    t("Not changed: {count}. {link}: {reason}", { count: refused.length, link: shortName(first.link), reason: first.refusal.message });
  return { done, failure };
}

/** Does the action, says what came of it, and offers to undo it. */
export async function perform(action: Action, links: Link[], onChanged: (links: Link[]) => void) {
  const { done, failure } = await each(links, action.apply);
  onChanged(done.map(({ after }) => after));
  const undo = async () => {
    const undone = await each(
      done.map(({ before }) => before),
      action.undo,
    );
    onChanged(undone.done.map(({ after }) => after));
    toast(undone.failure ?? t("Undone."), { failed: Boolean(undone.failure) });
  };
  const some = done.length > 0;
  toast([some && action.report(done.length), failure].filter(Boolean).join(" "), {
    failed: Boolean(failure),
    undo: some ? undo : undefined,
  });
}
