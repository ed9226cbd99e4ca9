import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { t } from "../language";
import { formatNumber } from "../ui/format";
import { byteOrderMark, csvCell, saveFile } from "../ui/save";
import type { Row } from "./dimensions";

function download(by: string, rows: Row[]) {
  const links = by === "link";
  const lines = [
    [by, ...(links ? ["domain", "link_id"] : []), "clicks", "visitors"],
    ...rows.map((row) => [csvCell(row.key), ...(links ? [csvCell(row.domain ?? ""), row.link_id] : []), row.clicks, row.visitors]),
  ];
  saveFile(`clicks-by-${by}.csv`, new Blob([byteOrderMark, ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" }));
}

interface FigureTableProps {
  title: string;
  /** What the rows are grouped by, as the API names it. */
  by: string;
  rows: Row[];
  name: (row: Row) => ComponentChildren;
}

/** Unlike Table, it keeps its columns on a phone, so that numbers can be compared. */
export function FigureTable({ title, by, rows, name }: FigureTableProps) {
  return (
    <>
      <div class="stats-table" tabIndex={0} role="group" aria-label={title}>
        <table>
          <thead>
            <tr>
              <th scope="col">{title}</th>
              <th scope="col">{t("Clicks")}</th>
              <th scope="col">{t("Visitors")}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.link_id ?? row.key}>
                <td>{name(row)}</td>
                <td>{formatNumber(row.clicks)}</td>
                <td>{formatNumber(row.visitors)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="actions">
        <button onClick={() => download(by, rows)}>
          <Download /> {t("Download as CSV")}
        </button>
      </div>
    </>
  );
}
