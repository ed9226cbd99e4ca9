import { Check, X } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { language, t } from "../language";
import { useHere } from "../shell/space";
import { Field, Select } from "../ui/form";
import { Notice } from "../ui/layout";
import { useSettled } from "../ui/settled";
import type { Draft } from "./draft";
import { type Kind, packRules } from "./rules";
import { fromLocal, latestLocal } from "./time";
import { browsers, countries, devices, kindNames, systems } from "./traits";

type Trait = Exclude<Kind, "days" | "hours" | "after" | "before"> | "at";

const traitOf = (kind: Kind): Trait => (kind === "days" || kind === "hours" || kind === "after" || kind === "before" ? "at" : kind);

const isComplete = (draft: Draft) =>
  draft.url &&
  draft.rules.every((rule) => rule.url && rule.conditions.every((c) => (c.kind === "query" ? c.parameter : c.values.length > 0)));

/** Asks the server where a visitor would go under the rules as they stand in the form, saved or not. */
export function RuleTester({ draft }: { draft: Draft }) {
  const { id } = useHere();
  const [visitor, setVisitor] = useState<Partial<Record<Trait, string>>>({});
  const conditions = draft.rules.flatMap((rule) => rule.conditions);
  const traits = [...new Set(conditions.map((condition) => traitOf(condition.kind)))];
  const query = Object.fromEntries(
    traits.flatMap((trait) => (visitor[trait] ? [[trait, trait === "at" ? fromLocal(visitor.at ?? "") : visitor[trait]]] : [])),
  );
  const body = { url: draft.url, space: Number(id), domain: draft.domain || undefined, rules: packRules(draft.rules) };
  const question = useSettled(isComplete(draft) ? JSON.stringify({ params: { query }, body }) : "");
  const answer = useLoad<Schema<"Explanation"> | undefined>(
    async (signal) => (question ? sure(api.POST("/drafts/explain", { ...JSON.parse(question), signal })) : undefined),
    [question],
  );

  const allCountries = useMemo(countries, []);
  const named = (trait: Trait, usual: string[]) =>
    Object.fromEntries([...usual, ...conditions.flatMap((c) => (c.kind === trait ? c.values : []))].map((name) => [name, name]));
  const choices: Partial<Record<Trait, Record<string, string>>> = {
    country: allCountries,
    device: devices,
    os: named("os", systems),
    browser: named("browser", browsers),
  };
  const outcome = answer.data;
  return (
    <div class="link-tester stack" role="group" aria-label={t("Try a visitor")}>
      <h3>{t("Try a visitor")}</h3>
      <div class="columns">
        {traits.map((trait) => {
          const input = { value: visitor[trait] ?? "", onValue: (value: string) => setVisitor({ ...visitor, [trait]: value }) };
          const options = choices[trait];
          if (trait === "at")
            return (
              <Field
                key={trait}
                {...input}
                label={t("Date and time")}
                type="datetime-local"
                max={latestLocal}
                hint={t("Empty means now.")}
              />
            );
          if (options) return <Select key={trait} {...input} label={kindNames[trait]} options={{ "": t("Unknown"), ...options }} />;
          return (
            <Field
              key={trait}
              {...input}
              label={kindNames[trait]}
              autocapitalize="none"
              placeholder={trait === "query" ? "a=1&b=2" : undefined}
            />
          );
        })}
      </div>
      <div class="stack tight" aria-live="polite">
        {answer.failure && <Notice tone="warning">{answer.failure.message}</Notice>}
        {!question && <p class="soft">{t("Fill in the destination and every rule to try them.")}</p>}
        {outcome && (
          <p>
            {outcome.rule === null && draft.variants.length > 0 ? (
              t("This visitor gets one of the A/B variants.")
            ) : (
              <>
                {t("This visitor goes to")} <code>{outcome.url}</code>
              </>
            )}
          </p>
        )}
        {outcome?.rules.map(({ matches, reason }, i) => (
          <small key={i} class={i === outcome.rule ? "link-outcome chosen" : "link-outcome"}>
            {matches ? <Check /> : <X />}
            <span>
              {matches ? t("Rule {number} fits", { number: i + 1 }) : t("Rule {number} does not fit", { number: i + 1 })}
              {language === "en" && `: ${reason}`}
            </span>
          </small>
        ))}
      </div>
    </div>
  );
}
