import { type Schema, api, sure } from "../api/client";
import { t } from "../language";
import type { Tone } from "../ui/layout";

export type Link = Schema<"Link">;
export type Patch = Schema<"LinkPatch">;

export const addressOf = ({ code, domain }: Pick<Link, "code" | "domain">) => ({ params: { path: { code }, query: { domain } } });

export const patchLink = (link: Link, body: Patch) => sure(api.PATCH("/links/{code}", { ...addressOf(link), body }));

export const restoreLink = (link: Link, revision?: number) =>
  sure(api.POST("/links/{code}/restore", { ...addressOf(link), body: { revision } }));

/** The short link as people read it: without its scheme, and with its code in its own script. */
export const shortName = (link: Link) => decodeURI(link.short_url).replace(/^https?:\/\//, "");

export const withoutScheme = (url: string) => url.replace(/^https:\/\/(www\.)?/, "");

export const statuses: Record<string, { label: string; tone: Tone }> = {
  active: { label: t("Active"), tone: "good" },
  scheduled: { label: t("Scheduled"), tone: "accent" },
  paused: { label: t("Paused"), tone: "warning" },
  expired: { label: t("Expired"), tone: "warning" },
  used_up: { label: t("Used up"), tone: "warning" },
  archived: { label: t("Archived"), tone: "plain" },
  held: { label: t("Held for review"), tone: "warning" },
  blocked: { label: t("Blocked"), tone: "danger" },
  banned: { label: t("Banned"), tone: "danger" },
  deleted: { label: t("Deleted"), tone: "danger" },
};

export const day = 86400;
