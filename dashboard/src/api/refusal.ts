import { language, t } from "../language";
import type { Schema } from "./client";

/** The API speaks English. In other languages these stand for the refusals that people meet most. */
const known: Record<string, string> = {
  code_taken: t("That code is taken."),
  handle_taken: t("That handle is taken."),
  username_taken: t("That username is taken."),
  blocked: t("That destination is blocked on this server."),
  invalid_url: t("That is not a destination that a link can have."),
  invalid_code: t("A link cannot have that code."),
  forbidden: t("Your role does not allow that."),
  space_banned: t("The space is banned, so it can only be read."),
  last_owner: t("A space needs an owner."),
  quota_exceeded: t("A quota is used up."),
  home_unreachable: t("The region that grants this name cannot be reached. Try again later."),
  name_reserved: t("Another region is claiming this name. Try again in a moment."),
  region_retired: t("This region is retired, and takes no more changes."),
  several_regions: t("Records cannot be imported once a second region has joined."),
  rate_limited: t("That was too much at once. Wait a moment."),
};

/** A call that failed. Its message is fit to show. */
export class Refusal extends Error {
  readonly code: string;
  /** The input at fault, as the API names it. */
  readonly field: string;
  /** The server's own words. */
  readonly detail: string;

  constructor(
    readonly status: number,
    body: unknown,
  ) {
    const { code = "", detail = "", field = "" } = (body instanceof Object ? body : {}) as Partial<Schema<"Problem">>;
    super(describe(status, code, detail));
    this.code = code;
    this.field = field;
    this.detail = detail;
  }
}

export function describe(status: number, code: string, detail: string): string {
  if (status === 401) return t("You are signed out.");
  if (status === 0) return t("The server cannot be reached. Check your connection.");
  if (!detail) return t("The server failed with status {status}.", { status });
  const sentence = `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.`;
  if (language === "en") return sentence;
  const general = status === 404 ? t("That was not found.") : status >= 500 ? t("The server failed.") : t("The server refused that.");
  return /_taken$/.test(code) && known[code] ? known[code] : `${known[code] ?? general} (${detail})`;
}

/** Anything else that is thrown around a call comes from the network. */
export function refusalOf(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(0, undefined);
}

/** Refuses a form before it is sent. */
export function invalid(field: string, message: string): Refusal {
  return Object.assign(new Refusal(422, { field }), { message });
}
