import { t } from "../language";

export const products = { shlink: "Shlink", yourls: "YOURLS", kutt: "Kutt" };

/** What a file can be read as. */
export const formats: Record<string, string> = {
  csv: "CSV",
  tsv: "TSV",
  xlsx: "Excel (xlsx)",
  json: "JSON",
  jsonl: "JSON Lines",
  urls: t("A list of URLs"),
  bitly: "Bitly",
  dub: "Dub",
  golink: "golink",
  "jaunt-csv": "Jaunt (CSV)",
  "jaunt-jsonl": "Jaunt (JSON Lines)",
  sink: "Sink",
  ...products,
  "yourls-bulk": t("YOURLS bulk list (URL, code, title)"),
  "yourls-sql": t("YOURLS SQL dump"),
};

export const formatName = (format: string) => formats[format] ?? `${formats[format.replace(/-api$/, "")] ?? format} API`;

/** The fields that a column can fill. */
export const columnFields = {
  url: t("Destination"),
  code: t("Code"),
  short_url: t("Short link"),
  domain: t("Domain"),
  other_urls: t("Other short links"),
  title: t("Title"),
  description: t("Notes"),
  tags: t("Tags"),
  source: t("Channel"),
  external_id: t("External ID"),
  clicks: t("Clicks"),
  bots: t("Bots"),
  created_at: t("Created"),
  updated_at: t("Last edited"),
  starts_at: t("Starts"),
  expires_at: t("Expires"),
  max_clicks: t("Click limit"),
  status: t("Status"),
};
