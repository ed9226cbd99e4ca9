import { plural, t } from "../language";
import { useHere } from "../shell/space";
import { Notice } from "../ui/layout";
import { formatName } from "./formats";
import type { Mode } from "./run";
import { type Count, Counts } from "./RunCard";
import { plainNote } from "./wording";

export interface Summary {
  format: string;
  added: number;
  existing: number;
  changed: number;
  refused: number;
  missing: number;
  different: number;
  paused: number;
  /** What the source's totals add. The three below count entries of its click log. */
  visits: number;
  clicks: number;
  known_clicks: number;
  unmatched_clicks: number;
  notes: string[];
}

function countsOf(summary: Summary, mode: Mode): Count[] {
  const refused: Count = [t("Refused"), summary.refused, "danger"];
  if (mode === "verify") {
    return [
      [t("The same"), summary.existing, "good"],
      [t("Missing"), summary.missing, "danger"],
      [t("Differs"), summary.different, "warning"],
      refused,
      [t("Logged clicks missing"), summary.clicks, "danger"],
    ];
  }
  return [
    [t("New links"), summary.added, "good"],
    [t("Already here"), summary.existing],
    [t("Differs"), summary.changed, "warning"],
    refused,
    [t("Paused"), summary.paused, "warning"],
    [t("Counted clicks"), summary.visits],
    [t("New logged clicks"), summary.clicks],
    [t("Logged clicks already here"), summary.known_clicks],
    [t("Logged clicks without a link"), summary.unmatched_clicks, "warning"],
  ];
}

export function Imported({ refused }: { refused: number }) {
  return refused > 0 ? (
    <Notice tone="warning">
      {t("The import has ended, but some rows were refused. Mend them and import again: only what is missing is added.")}
    </Notice>
  ) : (
    <Notice tone="good">{t("The import is complete.")}</Notice>
  );
}

function verdictOf({ added, visits, clicks, missing, different, refused }: Summary, mode: Mode) {
  if (mode === "check") return added + visits + clicks + refused === 0 && <Notice>{t("There is nothing new to import.")}</Notice>;
  if (mode === "store") return <Imported refused={refused} />;
  return missing + different + refused + clicks > 0 ? (
    <Notice tone="warning">{t("This space differs from the source.")}</Notice>
  ) : (
    <Notice tone="good">{t("Every code, destination and count is as at the source.")}</Notice>
  );
}

export function ImportSummary({ summary, mode, onStart }: { summary: Summary; mode: Mode; onStart: (mode: Mode) => void }) {
  const { at } = useHere();
  const { added, existing, changed, visits, clicks } = summary;
  const isNews = added + visits + clicks > 0;
  return (
    <>
      {verdictOf(summary, mode)}
      <p>{t("Read as: {format}", { format: formatName(summary.format) })}</p>
      <Counts counts={countsOf(summary, mode)} />
      {summary.notes.length > 0 && mode !== "verify" && (
        <Notice tone="warning">
          {summary.notes.map((note) => (
            <p key={note}>{plainNote(note, mode === "store")}</p>
          ))}
        </Notice>
      )}
      <div class="actions">
        {(mode === "verify" || (mode === "check" && !isNews)) && <button onClick={() => onStart("check")}>{t("Check again")}</button>}
        {(mode === "store" || (mode === "check" && existing + changed > 0)) && (
          <button onClick={() => onStart("verify")}>{t("Verify")}</button>
        )}
        {mode !== "check" && (
          <a class="button primary" href={at("links")}>
            {t("Show all links")}
          </a>
        )}
        {mode === "check" && isNews && (
          <button class="primary" onClick={() => onStart("store")}>
            {added > 0 ? plural(added, "Import {count} link", "Import {count} links") : t("Import the clicks")}
          </button>
        )}
      </div>
    </>
  );
}
