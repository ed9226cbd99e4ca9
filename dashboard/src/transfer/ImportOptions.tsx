import { Columns3, FileCog, Globe, Plus, X } from "lucide-preact";
import { t } from "../language";
import { changedAt } from "../links/lists";
import { Section } from "../links/Options";
import { Field, Select, ownLabels } from "../ui/form";
import { columnFields, formats } from "./formats";
import { ReadingFields, Suggesting, asFound } from "./inputs";

export const noFileOptions = { ...asFound, format: "", date_order: "", tz: "" };

export interface Choices {
  fileOptions: typeof noFileOptions;
  /** A header or a number for each field. */
  columns: Record<string, string>;
  domain: string;
  mapped: { from: string; to: string }[];
}

interface Choosing {
  choices: Choices;
  change: (changes: Partial<Choices>) => void;
}

/** What the server has said that the file holds. */
export interface Found {
  headers: string[];
  worksheets: string[];
}

const countGiven = (values: Record<string, string>) => Object.values(values).filter(Boolean).length;

const zones = ownLabels(Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC"));

export function FileOptions({ choices: { fileOptions, columns }, change, found }: Choosing & { found: Found }) {
  const set = (changes: Partial<typeof fileOptions>) => change({ fileOptions: { ...fileOptions, ...changes } });
  const bind = (name: keyof typeof fileOptions) => ({ name, value: fileOptions[name], onValue: (value: string) => set({ [name]: value }) });
  const orders = { "": t("Automatic"), dmy: t("Day first: 31/12/2025"), mdy: t("Month first: 12/31/2025") };
  return (
    <>
      <Section title={t("Reading the file")} icon={FileCog} set={countGiven(fileOptions)}>
        <div class="columns">
          <Select label={t("Format")} options={{ "": t("Automatic"), ...formats }} {...bind("format")} />
          <Select label={t("Order of dates")} options={orders} {...bind("date_order")} />
          <Select label={t("Time zone")} hint={t("For times that name none.")} options={[["", "UTC"], ...zones]} {...bind("tz")} />
          <ReadingFields value={fileOptions} change={set} worksheets={found.worksheets} />
        </div>
      </Section>
      <Section title={t("Columns")} icon={Columns3} set={countGiven(columns)}>
        <p class="soft">
          {t("Usual headers are recognised. For others, give the header or the column's number. The word none leaves a field out.")}
        </p>
        <div class="columns">
          {Object.entries(columnFields).map(([field, label]) => (
            <Suggesting
              key={field}
              label={label}
              name={`columns.${field}`}
              placeholder={t("Automatic")}
              suggestions={found.headers}
              value={columns[field] ?? ""}
              onValue={(header) => change({ columns: { ...columns, [field]: header } })}
            />
          ))}
        </div>
      </Section>
    </>
  );
}

export function DomainOptions({ choices: { domain, mapped }, change, domains }: Choosing & { domains: string[] }) {
  const [standard = ""] = domains;
  return (
    <Section title={t("Domains")} icon={Globe} set={Number(domain !== "") + mapped.length}>
      <Select
        label={t("For links that name no domain")}
        name="domain"
        options={ownLabels(domains)}
        value={domain || standard}
        onValue={(host) => change({ domain: host === standard ? "" : host })}
      />
      {mapped.map(({ from, to }, i) => (
        <div key={i} class="domain-pair">
          <Field
            label={t("Old domain")}
            name="map_domain"
            required
            placeholder="old.example"
            autocapitalize="none"
            value={from}
            onValue={(host) => change({ mapped: changedAt(mapped, i, { from: host }) })}
          />
          <Select
            label={t("Its links go to")}
            options={ownLabels(domains)}
            value={to}
            onValue={(host) => change({ mapped: changedAt(mapped, i, { to: host }) })}
          />
          <button
            type="button"
            class="ghost icon"
            aria-label={t("Remove {name}", { name: from })}
            onClick={() => change({ mapped: mapped.toSpliced(i, 1) })}
          >
            <X />
          </button>
        </div>
      ))}
      <div>
        <button type="button" class="small" onClick={() => change({ mapped: [...mapped, { from: "", to: standard }] })}>
          <Plus /> {t("Map an old domain")}
        </button>
      </div>
    </Section>
  );
}
