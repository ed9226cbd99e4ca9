import type { Schema } from "../api/client";
import { byteOrderMark, csvCell } from "../ui/save";

export interface Row {
  line: number;
  outcome: string;
  subject?: string;
  code: string;
  detail: string;
}

interface Line<Summary> {
  progress?: number;
  row?: Row;
  /** A piece of a returned file, in base64. */
  part?: string;
  summary?: Summary;
  error?: Schema<"Problem">;
}

/** So many rows of each outcome are shown, so that a flood of notes hides no refusal. */
const shownOfEach = 100;

/** Reads the JSON Lines that answer an upload. What is long goes into blobs, which the browser can keep on disk. */
export class Answer<Summary> {
  /** The characters that have come. */
  size = 0;
  progress?: number;
  summary?: Summary;
  error?: Schema<"Problem">;
  reported = 0;
  readonly shown: Row[] = [];

  private unended = "";
  private readonly outcomes = new Map<string, number>();
  private readonly reportParts: Blob[] = [];
  private readonly fileParts: Blob[] = [];

  read(text: string) {
    this.size += text.length;
    const lines = (this.unended + text).split("\n");
    this.unended = lines.pop() ?? "";
    let csv = "";
    for (const line of lines) {
      const { progress = this.progress, row, part, summary = this.summary, error = this.error } = JSON.parse(line) as Line<Summary>;
      Object.assign(this, { progress, summary, error });
      if (part) this.fileParts.push(new Blob([Uint8Array.from(atob(part), (byte) => byte.charCodeAt(0))]));
      if (!row) continue;
      this.count(row);
      csv += `${row.line},${[row.outcome, row.subject ?? "", row.code, row.detail].map(csvCell).join(",")}\r\n`;
    }
    if (csv) this.reportParts.push(new Blob([csv]));
  }

  private count(row: Row) {
    const earlier = this.outcomes.get(row.outcome) ?? 0;
    this.outcomes.set(row.outcome, earlier + 1);
    if (earlier < shownOfEach) this.shown.push(row);
    this.reported++;
  }

  report = () => new Blob([byteOrderMark, "line,outcome,subject,code,detail\r\n", ...this.reportParts], { type: "text/csv" });

  file = () => new Blob(this.fileParts, { type: "application/octet-stream" });
}
