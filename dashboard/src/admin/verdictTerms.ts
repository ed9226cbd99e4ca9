import { t } from "../language";

export const reasonNames: Record<string, string> = {
  phishing: t("Phishing"),
  malware: t("Malware"),
  spam: t("Spam"),
  illegal: t("Illegal content"),
  other: t("Something else"),
};

export const causeNames: Record<string, string> = {
  reported: t("Reported"),
  held: t("Held for approval"),
  edited: t("Destination changed"),
};

export const verdictNames: Record<string, string> = {
  allow: t("Link allowed"),
  warn: t("Warning page added"),
  ban_link: t("Link banned"),
  ban_space: t("Space banned"),
  ban_account: t("Account banned"),
};
