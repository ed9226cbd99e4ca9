import { FileText, Upload } from "lucide-preact";
import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { locale, t } from "../language";
import { Field, Select, useLabelled } from "../ui/form";
import { useUniqueID } from "../ui/id";

function formatSize(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ["gigabyte", 1e9] : bytes >= 1e6 ? ["megabyte", 1e6] : ["kilobyte", 1e3];
  return Math.max(0.1, bytes / size).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
}

/** The input lies unseen over the whole box, so the browser takes clicks, keys and dropped files. */
export function FileField({ hint, file, onFile }: { hint: string; file?: File; onFile: (file: File) => void }) {
  // Without its name, it stops showing that a file is missing.
  const { attributes, wrap } = useLabelled({ label: t("File"), name: file ? undefined : "file", hint, bare: true });
  const [over, setOver] = useState(false);
  const take = (input: HTMLInputElement) => {
    if (input.files?.[0]) onFile(input.files[0]);
    // Else choosing the same file again, once it is mended, would be no change.
    input.value = "";
  };
  return wrap(
    <div class={over ? "file-drop over" : "file-drop"}>
      {file ? <FileText /> : <Upload />}
      <strong role="status">{file?.name ?? t("Choose a file, or drop it here")}</strong>
      {file && <small>{t("{size}. You can choose another.", { size: formatSize(file.size) })}</small>}
      <input
        {...attributes}
        type="file"
        title=""
        onChange={(event) => take(event.currentTarget)}
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
      />
    </div>,
  );
}

/** A text with values to pick from. */
export function Suggesting({ suggestions, ...field }: ComponentProps<typeof Field> & { suggestions: string[] }) {
  const id = useUniqueID();
  return (
    <>
      <Field autocomplete="off" autocapitalize="none" list={id} {...field} />
      <datalist id={id}>
        {[...new Set(suggestions)].map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}

export const asFound = { encoding: "", delimiter: "", worksheet: "" };

/** How a sheet is taken apart. What is empty, the server finds out. */
export type Reading = typeof asFound;

const encodings = {
  "": t("Automatic"),
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16",
  "windows-1252": t("Western European (Windows-1252)"),
  "windows-1250": t("Central European (Windows-1250)"),
  "windows-1251": t("Cyrillic (Windows-1251)"),
  macintosh: "Mac OS Roman",
  gbk: t("Simplified Chinese (GBK)"),
  big5: t("Traditional Chinese (Big5)"),
  shift_jis: t("Japanese (Shift JIS)"),
  "euc-kr": t("Korean (EUC-KR)"),
};

const delimiters = {
  "": t("Automatic"),
  comma: t("Comma"),
  semicolon: t("Semicolon"),
  tab: t("Tab"),
  pipe: t("Vertical bar"),
  space: t("A space"),
  none: t("None"),
};

interface ReadingProps {
  value: Reading;
  change: (changes: Partial<Reading>) => void;
  worksheets: string[];
}

export function ReadingFields({ value, change, worksheets }: ReadingProps) {
  const bind = (name: keyof Reading) => ({ name, value: value[name], onValue: (chosen: string) => change({ [name]: chosen }) });
  return (
    <>
      <Select label={t("Encoding")} options={encodings} {...bind("encoding")} />
      <Select label={t("Between cells")} options={delimiters} {...bind("delimiter")} />
      <Suggesting label={t("Worksheet")} placeholder={t("Automatic")} suggestions={worksheets} {...bind("worksheet")} />
    </>
  );
}
