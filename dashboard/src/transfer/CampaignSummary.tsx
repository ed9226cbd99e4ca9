import { Download } from "lucide-preact";
import { plural, t } from "../language";
import { useHere } from "../shell/space";
import { formatMoment } from "../ui/format";
import { Notice } from "../ui/layout";
import { saveFile } from "../ui/save";
import type { Answer } from "./answer";
import { Counts } from "./RunCard";

export interface Summary {
  made: number;
  present: number;
  refused: number;
  expires_at: string | null;
  workbook: boolean;
}

/** A sheet without a summary is not whole, and is never saved. */
export function saveSheet(sent?: File, answer?: Answer<Summary>) {
  if (!sent || !answer?.summary) return;
  const ending = answer.summary.workbook ? ".xlsx" : (/\.(tsv|txt)$/i.exec(sent.name)?.[0] ?? ".csv");
  saveFile(`${sent.name.replace(/\.\w+$/, "")}-links${ending}`, answer.file());
}

interface SummaryProps {
  summary: Summary;
  tag?: string;
  /** It is given after a check. */
  onMake?: () => void;
  onSave: () => void;
}

export function CampaignSummary({ summary: { made, present, refused, expires_at: expiresAt }, tag, onMake, onSave }: SummaryProps) {
  const { at } = useHere();
  return (
    <>
      {!onMake && (
        <Notice tone={refused > 0 ? "warning" : "good"}>
          {t("The sheet is in your downloads, with the links in the column short_link.")}{" "}
          {refused > 0 && t("A refused row has its cause in the column short_link_error.")}{" "}
          {expiresAt && t("The new links stop working {date}.", { date: formatMoment(expiresAt) })}
        </Notice>
      )}
      <Counts
        counts={[
          [t("New links"), made, "good"],
          [t("Already here"), present],
          [t("Refused"), refused, "danger"],
        ]}
      />
      <div class="actions">
        {onMake ? (
          made + present > 0 && (
            <button class="primary" onClick={onMake}>
              {made > 0 ? plural(made, "Make {count} link", "Make {count} links") : t("Download the sheet")}
            </button>
          )
        ) : (
          <>
            <button onClick={onSave}>
              <Download /> {t("Download the sheet")}
            </button>
            {tag && (
              <a class="button primary" href={at("transfer/export", { tag })}>
                {t("Export who clicked")}
              </a>
            )}
          </>
        )}
      </div>
    </>
  );
}
