import type { Schema } from "../api/client";
import { invalid } from "../api/refusal";
import { boot } from "../boot";
import { t } from "../language";
import type { Link, Patch } from "./link";
import { type DraftRule, draftRules, packRules } from "./rules";
import { fromLocal, toLocal } from "./time";

export interface DraftVariant {
  name: string;
  url: string;
  weight: string;
}

/** A link as its form holds it. */
export const blank = {
  url: "",
  domain: "",
  code: "",
  title: "",
  description: "",
  tags: [] as string[],
  /** "default", "never", "date", or a number of seconds from the moment of saving. */
  expiry: "default",
  expiresAt: "",
  startsAt: "",
  expiredURL: "",
  maxClicks: "",
  password: "",
  /** A password is never shown, so an empty input keeps the one that the link has. */
  hasPassword: false,
  private: false,
  rules: [] as DraftRule[],
  variants: [] as DraftVariant[],
  previewTitle: "",
  previewDescription: "",
  previewImage: "",
  source: "",
  externalID: "",
  forwardQuery: true,
  forwardPath: false,
  redirectStatus: "302",
  cdnSeconds: "",
  paused: false,
  archived: false,
  reuse: false,
  scheme: "sequence",
  length: "",
  alphabet: "base62",
};

export type Draft = typeof blank;

/** What each part of the form is given. */
export interface Drafting {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
}

export function draftOf(link: Link): Draft {
  return {
    ...blank,
    url: link.url,
    domain: link.domain,
    code: link.code,
    title: link.title,
    description: link.description,
    tags: link.tags ?? [],
    expiry: link.expires_at ? "date" : "never",
    expiresAt: toLocal(link.expires_at),
    startsAt: toLocal(link.starts_at),
    expiredURL: link.expired_url ?? "",
    maxClicks: String(link.max_clicks ?? ""),
    hasPassword: link.has_password,
    private: link.private,
    rules: draftRules(link.rules ?? []),
    variants: (link.variants ?? []).map((variant) => ({ ...variant, weight: String(variant.weight) })),
    previewTitle: link.preview?.title ?? "",
    previewDescription: link.preview?.description ?? "",
    previewImage: link.preview?.image ?? "",
    source: link.source,
    externalID: link.external_id,
    forwardQuery: link.forward_query,
    forwardPath: link.forward_path,
    redirectStatus: String(link.redirect_status),
    cdnSeconds: link.cdn_seconds ? String(link.cdn_seconds) : "",
    paused: link.paused,
    archived: link.archived,
  };
}

/** A new link with another's settings, but without its code, its password, or dates that have passed. */
export function copyOf(link: Link): Draft {
  const lapsed = link.expires_at === null ? boot.maxExpiry > 0 : new Date(link.expires_at) < new Date();
  return { ...draftOf(link), code: "", externalID: "", hasPassword: false, archived: false, ...(lapsed && { expiry: "default" }) };
}

const numberOrNull = (text: string) => (text === "" ? null : Number(text));

/** By so many seconds this clock may be ahead of the server's, which refuses anything past its longest expiry. */
const clockLead = 120;

/** Undefined leaves the expiry to the server. */
export function expiryOf({ expiry, expiresAt }: Pick<Draft, "expiry" | "expiresAt">): string | null | undefined {
  if (expiry === "default") return undefined;
  if (expiry === "never") return null;
  if (expiry !== "date")
    return new Date(Date.now() + (Number(expiry) - (Number(expiry) === boot.maxExpiry ? clockLead : 0)) * 1000).toISOString();
  if (!expiresAt) throw invalid("expires_at", t("Choose a date."));
  return fromLocal(expiresAt);
}

function fieldsOf(draft: Draft): Patch {
  const preview = { title: draft.previewTitle, description: draft.previewDescription, image: draft.previewImage };
  return {
    url: draft.url,
    code: draft.code.trim(),
    title: draft.title,
    description: draft.description,
    tags: draft.tags,
    expires_at: expiryOf(draft),
    starts_at: fromLocal(draft.startsAt),
    expired_url: draft.expiredURL || null,
    max_clicks: numberOrNull(draft.maxClicks),
    password: draft.password || (draft.hasPassword ? undefined : null),
    private: draft.private,
    rules: packRules(draft.rules),
    variants: draft.variants.map((variant) => ({ ...variant, weight: Number(variant.weight) })),
    preview: Object.values(preview).some(Boolean) ? preview : null,
    source: draft.source,
    external_id: draft.externalID,
    forward_query: draft.forwardQuery,
    forward_path: draft.forwardPath,
    redirect_status: Number(draft.redirectStatus),
    cdn_seconds: numberOrNull(draft.cdnSeconds),
    paused: draft.paused,
    archived: draft.archived,
  };
}

/** Holds only what differs, so that saving neither undoes someone else's edit nor rounds a time that was not touched. */
export function patchOf(draft: Draft, before: Draft): Patch {
  const old: Record<string, unknown> = fieldsOf(before);
  return Object.fromEntries(Object.entries(fieldsOf(draft)).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name])));
}

export function newLinkOf(draft: Draft, space: string): Schema<"NewLink"> {
  return {
    ...patchOf(draft, blank),
    url: draft.url,
    space: Number(space),
    domain: draft.domain || undefined,
    reuse: draft.reuse,
    scheme: draft.scheme === "hash" ? "hash" : undefined,
    length: numberOrNull(draft.length) ?? undefined,
    alphabet: draft.alphabet as Schema<"NewLink">["alphabet"],
  };
}

/** How many of the named settings differ from a new link's. */
export const countSet = (draft: Draft, names: (keyof Draft)[]) =>
  names.filter((name) => JSON.stringify(draft[name]) !== JSON.stringify(blank[name])).length;
