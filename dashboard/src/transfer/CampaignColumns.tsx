import { useRef } from "preact/hooks";
import type { Schema } from "../api/client";
import { t } from "../language";
import { URLField } from "../links/URLField";
import { Select } from "../ui/form";
import { Table } from "../ui/table";
import { fillTemplate, findColumn, referenceTo } from "./template";

export type Sheet = Schema<"SheetPreview">;

/** Without a column of URLs, the template makes them. */
export interface Layout {
  urlColumn: string;
  template: string;
  idColumn: string;
}

const previewRows = 3;

export function CampaignColumns({ sheet, layout, change }: { sheet: Sheet; layout: Layout; change: (changes: Partial<Layout>) => void }) {
  const { columns, rows } = sheet;
  const { urlColumn, template, idColumn } = layout;
  const options = columns.map((header, i): [string, string] => [
    referenceTo(columns, i),
    header.trim() || t("Column {number}", { number: i + 1 }),
  ]);
  const box = useRef<HTMLDivElement>(null);
  const insert = (reference: string) => {
    const input = box.current?.querySelector("input");
    if (!input) return;
    input.setRangeText(`{${reference}}`, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
    input.focus();
    change({ template: input.value });
  };
  const cellOf = (row: string[], reference: string) => row[findColumn(columns, reference)] ?? "";
  const samples = rows.slice(0, previewRows).map((cells, place) => {
    const row = cells ?? [];
    return { place, id: cellOf(row, idColumn), url: urlColumn ? cellOf(row, urlColumn) : fillTemplate(template.trim(), columns, row) };
  });
  return (
    <>
      <div class="columns">
        <Select
          label={t("Destination")}
          name="url_column"
          options={[
            ["", t("From a template")],
            ...options.map(([value, name]): [string, string] => [value, t("From the column {name}", { name })]),
          ]}
          value={urlColumn}
          onValue={(column) => change({ urlColumn: column })}
        />
        <Select
          label={t("Column that tells who it is")}
          name="id_column"
          hint={t("It becomes the link's external ID, which the export shows.")}
          options={[["", t("None")], ...options]}
          value={idColumn}
          onValue={(column) => change({ idColumn: column })}
        />
      </div>
      {!urlColumn && (
        <div ref={box} class="stack tight">
          <URLField
            label={t("Template")}
            name="template"
            required
            placeholder={`https://example.com/?c={${options[0]?.[0] ?? 1}}`}
            value={template}
            onValue={(text) => change({ template: text })}
          />
          <div class="row wrap" role="group" aria-label={t("Insert a column")}>
            <small>{t("Insert a column")}</small>
            {options.map(([reference, name]) => (
              <button key={reference} type="button" class="small column-button" onClick={() => insert(reference)}>
                <span class="clip">{name}</span>
              </button>
            ))}
          </div>
        </div>
      )}
      {(urlColumn || template.trim()) && samples.length > 0 && (
        <div class="campaign-preview">
          <Table
            rows={samples}
            keyOf={(row) => row.place}
            columns={[
              { title: t("The first rows lead to"), kind: "lead", cell: (row) => <code>{row.url}</code> },
              ...(idColumn ? [{ title: t("External ID"), cell: (row: { id: string }) => row.id }] : []),
            ]}
          />
        </div>
      )}
    </>
  );
}
