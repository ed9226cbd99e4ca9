import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { t } from "../language";
import { formatNumber } from "../ui/format";
import type { Row } from "./dimensions";

/** As in the server's export, an apostrophe keeps a spreadsheet from running a text. */
const cell = (text: string) => `"${text.replace(/^[=+\-@'\t\r]/, "'$&").replaceAll('"', '""')}"`;

function download(by: string, rows: Row[]) {
  const links = by === "link";
  const lines = [
    [by, ...(links ? ["domain", "link_id"] : []), "clicks", "visitors"],
    ...rows.map((row) => [cell(row.key), ...(links ? [cell(row.domain ?? ""), row.link_id] : []), row.clicks, row.visitors]),
  ];
  // Without the byte order mark, Excel garbles Chinese.
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
  const address = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: address, download: `clicks-by-${by}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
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
