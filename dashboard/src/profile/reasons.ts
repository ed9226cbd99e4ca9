import type { Schema } from "../api/client";
import { t } from "../language";
import type { Chosen } from "./draft";

type Reason = NonNullable<Chosen["hidden"]>;

export const whyHidden: Record<Reason, string> = {
  deleted: t("Not shown: the link was deleted."),
  banned: t("Not shown: the link or its maker is banned."),
  blocked: t("Not shown: its destination is blocked."),
  held: t("Not shown until it has passed review."),
  paused: t("Not shown while the link is paused."),
  expired: t("Not shown: the link has expired."),
  used_up: t("Not shown: its clicks are used up."),
  scheduled: t("Not shown until the link starts."),
  warned: t("Not shown: after a review, its visitors get a warning."),
  private: t("Not shown: only members can open it."),
};

/** Foretells what the server will say of a link once the page is saved. Only a warning from review cannot be told yet. */
export function reasonOf(link: Schema<"Link">): Reason | undefined {
  if (link.status in whyHidden) return link.status as Reason;
  if (link.private) return "private";
}
