import { reasonNames, verdictNames } from "../admin/verdictTerms";
import type { Schema } from "../api/client";
import { t } from "../language";

type Values = Record<"actor" | "name" | "id" | "account" | "subject", string>;

/** {account} is the account that a change concerns. {subject} is the entry's subject, where that is an account. */
const sentences: Record<string, (v: Values) => string> = {
  "link.created": (v) => t("{actor} made the link {name}", v),
  "link.edited": (v) => t("{actor} edited the link {name}", v),
  "link.deleted": (v) => t("{actor} deleted the link {name}", v),
  "link.used_up": (v) => t("The link {name} reached its click limit", v),
  "link.reviewed": (v) => t("{actor} reviewed the link {name}", v),
  "link.checked": (v) => t("{actor} checked the destination of {name}", v),
  "space.created": (v) => t("{actor} made the space", v),
  "space.edited": (v) => t("{actor} edited the space", v),
  "space.banned": (v) => t("{actor} banned the space", v),
  "space.unbanned": (v) => t("{actor} lifted the space's ban", v),
  "space.reclaimed": () => t("The space closed, as its last owner left"),
  "space.deleted": (v) => t("{actor} deleted the space", v),
  "space.erased": () => t("The space's data was erased"),
  "member.set": (v) => t("{actor} gave {account} a role", v),
  "member.removed": (v) => (v.actor === v.account ? t("{actor} left", v) : t("{actor} removed {account}", v)),
  "domain.claimed": (v) => t("{actor} claimed the domain {name}", v),
  "domain.withdrawn": (v) => t("{actor} withdrew the claim to {name}", v),
  "domain.added": (v) => t("{actor} added the domain {name}", v),
  "domain.edited": (v) => t("{actor} edited the domain {name}", v),
  "domain.removed": (v) => t("{actor} removed the domain {name}", v),
  "key.created": (v) => t("{actor} made API key {id}", v),
  "key.revoked": (v) => t("{actor} revoked API key {id}", v),
  "yourls_token.added": (v) => t("{actor} registered YOURLS token {id}", v),
  "yourls_token.removed": (v) => t("{actor} removed YOURLS token {id}", v),
  "session.started": (v) => t("{actor} signed in", v),
  "session.ended": (v) => t("{actor} signed out", v),
  "credentials.edited": (v) => t("{actor} changed how {subject} signs in", v),
  "reset.created": (v) => t("{actor} made a password link for {subject}", v),
  "share.created": (v) => t("{actor} shared the analytics, as share {id}", v),
  "share.revoked": (v) => t("{actor} revoked share {id}", v),
  "invitation.created": (v) => t("{actor} made invitation {id}", v),
  "invitation.accepted": (v) => t("{actor} accepted invitation {id}", v),
  "invitation.revoked": (v) => t("{actor} withdrew invitation {id}", v),
  "account.created": (v) => t("{actor} made an account for {subject}", v),
  "account.edited": (v) => t("{actor} edited {subject}", v),
  "account.banned": (v) => t("{actor} banned {subject}", v),
  "account.unbanned": (v) => t("{actor} lifted the ban of {subject}", v),
  "account.deleted": (v) => t("{actor} deleted {subject}", v),
  "account.erased": (v) => t("The data of {subject} was erased", v),
  "identity.attached": (v) => t("{actor} connected a login to {subject}", v),
  "identity.detached": (v) => t("{actor} disconnected a login from {subject}", v),
  "review.reported": (v) => t("A visitor reported link {id}: {name}", { ...v, name: reasonNames[v.name] ?? v.name }),
  "review.queued": (v) => t("Link {id} entered the review queue", v),
  "review.decided": (v) => t("{actor} gave a verdict: {name} (ID {id})", { ...v, name: verdictNames[v.name] ?? v.name }),
  "review.undone": (v) => t("{actor} undid a verdict: {name} (ID {id})", { ...v, name: verdictNames[v.name] ?? v.name }),
  "webhook.created": (v) => t("{actor} made webhook {id}", v),
  "webhook.edited": (v) => t("{actor} edited webhook {id}", v),
  "webhook.disabled": (v) => t("{actor} disabled webhook {id}", v),
  "webhook.deleted": (v) => t("{actor} deleted webhook {id}", v),
  "sequence.created": (v) => t("{actor} made the sequence {name}", v),
  "sequence.moved": (v) => t("{actor} moved the sequence {name} past imported IDs", v),
  "namespace.created": (v) => t("{actor} made the namespace {name}", v),
  "namespace.edited": (v) => t("{actor} edited the namespace {name}", v),
  "blocklist.added": (v) => t("{actor} added to the blocklist: {name}", v),
  "blocklist.removed": (v) => t("{actor} removed from the blocklist: {name}", v),
  "region.joined": (v) => t("Region {id} joined", v),
  "region.retired": (v) => t("{actor} retired region {id}", v),
  "region.home_set": (v) => t("{actor} changed the home region of namespace {id}", v),
  "conflict.created": (v) => t("Another region's claim came first, in conflict {id}", v),
  "conflict.dismissed": (v) => t("{actor} dismissed conflict {id}", v),
  "quota.edited": (v) => (v.account ? t("{actor} changed the limits of {account}", v) : t("{actor} changed the space's limits", v)),
  "quota.counting_begun": () => t("Jaunt began to count links for quotas"),
};

export function sentenceOf(entry: Schema<"AuditEntry">, nameOf: (account: number | null) => string): string {
  const id = String(entry.subject ?? "");
  const values = {
    actor: nameOf(entry.actor),
    name: entry.name || `#${id}`,
    id,
    account: entry.account ? nameOf(entry.account) : "",
    subject: nameOf(entry.subject),
  };
  return sentences[entry.kind]?.(values) ?? `${values.actor}: ${entry.kind} ${values.name}`;
}
