import { Refusal, describe, invalid } from "../api/refusal";
import { t } from "../language";

const quoted = /"(?:[^"\\]|\\.)*"/g;
const clauses = /(?:"(?:[^"\\]|\\.)*"|[^;]|;(?! ))+/g;
const ofTheCommand = /(^|\s)--[a-z]|JAUNT_SOURCE_KEY/;

/** Drops those clauses of the server's text that tell a user of the command which flag to give. */
export function withoutFlags(detail: string): string {
  const kept = detail.match(clauses)?.filter((clause) => !ofTheCommand.test(clause.replace(quoted, "")));
  return kept?.join(";").trim() ?? "";
}

/** The values that a text quotes, such as the headers of a file. */
export const valuesIn = (detail: string) => detail.match(quoted)?.map((value) => value.slice(1, -1).replace(/\\(["\\])/g, "$1")) ?? [];

export const worksheetsIn = ({ detail }: Refusal) => valuesIn(detail.split("--worksheet")[1] ?? "");

const questions: Record<string, string> = {
  date_order: t("Which comes first in this file's dates, the day or the month?"),
  encoding: t("Which encoding was this file saved in?"),
  delimiter: t("What stands between the cells of this file?"),
  worksheet: t("Which worksheet should be read?"),
  format: t("What kind of file is this?"),
  columns: t("Which column holds this? Give its header, or its number from 1."),
};

/** Makes a refusal a question if an input can settle it. The input is by default the one that the refusal names. */
export function asQuestion(refusal: Refusal, input = refusal.field): Refusal {
  const question = questions[input.split(".")[0] ?? ""];
  const cause = withoutFlags(refusal.detail);
  if (!question) return cause ? new Refusal(refusal.status, { code: refusal.code, field: input, detail: cause }) : refusal;
  const evidence = input === "worksheet" ? worksheetsIn(refusal).join(", ") : cause;
  return invalid(input, evidence ? `${question} (${evidence})` : question);
}

/** A refusal's message, where no input is at hand. */
export const plainMessage = ({ status, code, detail, message }: Refusal) =>
  detail ? describe(status, code, withoutFlags(detail) || detail) : message;

/** The notes on domains decide whether to go on, so they are put in the reader's language and tense. */
export function plainNote(note: string, stored: boolean): string {
  const [, added] = /^(\S+) is new as a domain of the space;/.exec(note) ?? [];
  if (added) {
    return stored
      ? t("{host} has been added to this space as a domain. Its links open once it points to this server.", { host: added })
      : t("{host} would be added to this space as a domain. To put its links on another, map it under Domains.", { host: added });
  }
  const [, host, other] = /^(\S+) cannot be served from here, so its links are on (\S+),/.exec(note) ?? [];
  if (host && other) return t("{host} cannot be served from here, so its links go to {other}, with the same codes.", { host, other });
  return withoutFlags(note) || note;
}
