import { t } from "../language";
import { Field } from "../ui/form";
import type { Drafting } from "./draft";

const parameters = [
  { name: "utm_source", label: t("Source"), example: "newsletter" },
  { name: "utm_medium", label: t("Medium"), example: "email" },
  { name: "utm_campaign", label: t("Campaign"), example: "spring-sale" },
  { name: "utm_term", label: t("Term"), example: "" },
  { name: "utm_content", label: t("Content"), example: "" },
];

function split(url: string) {
  const [, start = "", query = "", fragment = ""] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(url) ?? [];
  return { start, query, fragment };
}

const read = (url: string, name: string) => new URLSearchParams(split(url).query).get(name) ?? "";

/** URLSearchParams would spell the other parameters anew, and so break a signed address. */
function write(url: string, name: string, value: string): string {
  const { start, query, fragment } = split(url.trim());
  const pairs = query ? query.split("&") : [];
  const at = pairs.findIndex((pair) => pair.split("=")[0] === name);
  const changed = pairs.toSpliced(at < 0 ? pairs.length : at, 1, ...(value ? [`${name}=${encodeURIComponent(value.toWellFormed())}`] : []));
  return start + (changed.length > 0 ? `?${changed.join("&")}` : "") + fragment;
}

export const countCampaign = (url: string) => parameters.filter(({ name }) => read(url, name)).length;

/** The fields are a view of the destination, so the two can never disagree. */
export function Campaign({ draft: { url }, change }: Drafting) {
  return (
    <>
      <p class="soft">{url ? t("These become part of the destination, and show in the analytics.") : t("Enter the destination first.")}</p>
      <div class="columns">
        {parameters.map(({ name, label, example }) => (
          <Field
            key={name}
            label={label}
            placeholder={example}
            autocapitalize="none"
            disabled={!url}
            value={read(url, name)}
            onValue={(value) => change({ url: write(url, name, value) })}
          />
        ))}
      </div>
    </>
  );
}
