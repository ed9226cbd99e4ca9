import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../language";
import { useDomains } from "../links/domains";
import { statuses } from "../links/link";
import { useTags } from "../links/TagsField";
import { useRoute } from "../shell/router";
import { useHere } from "../shell/space";
import { Field, Select, ownLabels } from "../ui/form";
import { Card, Notice } from "../ui/layout";
import { useSettled } from "../ui/settled";
import { Suggesting } from "./inputs";
import { type Query, routeOf } from "./send";

const exportOf = (space: string, format: string, filters: Query) =>
  routeOf("/export", { space, format, bom: format === "csv", ...filters });

const states = Object.entries(statuses).flatMap(([name, { label }]): [string, string][] => (name === "deleted" ? [] : [[name, label]]));

/** It starts with the filters of the address, which are those of the list of links. */
export function Export() {
  const { id: space, canManage } = useHere();
  const { q = "", tag = "", domain = "", status = "" } = useRoute().query;
  const known = states.some(([name]) => name === status);
  const [choices, setChoices] = useState({ format: "csv", q, tag, domain, status: known ? status : "" });
  const bind = (name: keyof typeof choices) => ({
    value: choices[name],
    onValue: (value: string) => setChoices({ ...choices, [name]: value }),
  });
  const domains = useDomains(space);
  const tags = useTags(useSettled(choices.tag.trim()));
  const { format, ...filters } = choices;
  const hint =
    format === "csv"
      ? t("For a spreadsheet: each link with its clicks, but without rules and other options.")
      : canManage
        ? t("For moving to another Jaunt: every field, with the hashes of passwords. Keep it safe.")
        : t("For moving to another Jaunt: every field but passwords.");
  return (
    <Card title={t("Export links")} text={t("The links of this space, oldest first, without the deleted ones.")}>
      {status && status !== "all" && !known && <Notice>{t("An export cannot be limited to the status that the list showed.")}</Notice>}
      <Select label={t("Format")} hint={hint} options={{ csv: "CSV", jsonl: "JSON Lines" }} {...bind("format")} />
      <div class="columns link-pairs">
        <Suggesting label={t("Tag")} placeholder={t("Any tag")} suggestions={tags} {...bind("tag")} />
        <Select label={t("Status")} options={[["", t("All, with the archived")], ...states]} {...bind("status")} />
        <Field label={t("Search")} type="search" placeholder={t("Optional")} {...bind("q")} />
        {domains.length > 1 && <Select label={t("Domain")} options={[["", t("Any domain")], ...ownLabels(domains)]} {...bind("domain")} />}
      </div>
      <div class="actions">
        <a class="button primary" href={exportOf(space, format, { ...filters, tag: filters.tag.trim() })} download>
          <Download /> {t("Download {format}", { format: format === "csv" ? "CSV" : "JSON Lines" })}
        </a>
      </div>
    </Card>
  );
}
