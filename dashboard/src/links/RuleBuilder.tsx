import { ArrowDown, ArrowUp, Plus, Trash2, X } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { t } from "../language";
import { Button } from "../ui/button";
import { Chips } from "../ui/chips";
import { Field, Select, ownLabels } from "../ui/form";
import { timeZone } from "../ui/format";
import type { Drafting } from "./draft";
import { changedAt } from "./lists";
import { type Condition, type DraftRule, type Kind, isZoned, newCondition, newRule, pack } from "./rules";
import { fromLocal, latestLocal, toLocal } from "./time";
import { browsers, countries, days, devices, kindNames, systems } from "./traits";
import { URLField } from "./URLField";

export function RuleBuilder({ draft: { rules }, change }: Drafting) {
  const move = (from: number, to: number) => change({ rules: rules.toSpliced(from, 1).toSpliced(to, 0, ...rules.slice(from, from + 1)) });
  return (
    <>
      <p class="soft">{t("The first rule that fits a visitor decides. Everyone else gets the link's destination.")}</p>
      {rules.map((rule, i) => (
        <div key={rule.key} class="link-rule stack" role="group" aria-label={t("Rule {number}", { number: i + 1 })}>
          <div class="row">
            <h3 class="grow">{t("Rule {number}", { number: i + 1 })}</h3>
            {i > 0 && (
              <Button class="ghost icon small" label={t("Move up")} onPress={() => move(i, i - 1)}>
                <ArrowUp />
              </Button>
            )}
            {i < rules.length - 1 && (
              <Button class="ghost icon small" label={t("Move down")} onPress={() => move(i, i + 1)}>
                <ArrowDown />
              </Button>
            )}
            <Button class="ghost icon small" label={t("Remove the rule")} onPress={() => change({ rules: rules.toSpliced(i, 1) })}>
              <Trash2 />
            </Button>
          </div>
          <Rule rule={rule} field={`rules.${i}`} change={(changes) => change({ rules: changedAt(rules, i, changes) })} />
        </div>
      ))}
      <div>
        <Button onPress={() => change({ rules: [...rules, newRule([newCondition("country")])] })}>
          <Plus /> {t("Add a rule")}
        </Button>
      </div>
    </>
  );
}

function Rule({
  rule: { conditions, url },
  field,
  change,
}: {
  rule: DraftRule;
  field: string;
  change: (changes: Partial<DraftRule>) => void;
}) {
  const { fields } = pack(conditions);
  return (
    <>
      {conditions.map((condition, i) => {
        const update = (changes: Partial<Condition>) => change({ conditions: changedAt(conditions, i, changes) });
        const setKind = (kind: string) => update({ kind: kind as Kind, values: [], tz: timeZone });
        return (
          <div key={condition.key} class="link-condition">
            <Select label={i === 0 ? t("If") : t("And")} value={condition.kind} options={kindNames} onValue={setKind} />
            <div class="stack tight">
              <Values key={condition.kind} condition={condition} name={`${field}.${fields[i]}`} update={update} />
            </div>
            {conditions.length > 1 && (
              <Button
                class="ghost icon"
                label={t("Remove the condition")}
                onPress={() => change({ conditions: conditions.toSpliced(i, 1) })}
              >
                <X />
              </Button>
            )}
          </div>
        );
      })}
      <div>
        <Button class="small" onPress={() => change({ conditions: [...conditions, newCondition("device")] })}>
          <Plus /> {t("Add a condition")}
        </Button>
      </div>
      <URLField label={t("Then go to")} name={`${field}.url`} value={url} onValue={(typed) => change({ url: typed })} required />
    </>
  );
}

const examples: Partial<Record<Kind, string>> = {
  language: "de, zh-TW",
  region: "Bavaria",
  city: "Munich",
  referrer: "example.com",
  address: "192.0.2.0/24",
  hours: "09:00-17:00",
};

function Values({ condition, name, update }: { condition: Condition; name: string; update: (changes: Partial<Condition>) => void }) {
  const { kind, values } = condition;
  const options = useMemo(
    () => (kind === "country" ? countries() : kind === "device" ? devices : kind === "days" ? days : undefined),
    [kind],
  );
  if (kind === "after" || kind === "before") {
    const setMoment = (local: string) => update({ values: [fromLocal(local) ?? []].flat() });
    return (
      <Field
        label={t("Date and time")}
        name={name}
        type="datetime-local"
        max={latestLocal}
        required
        initial={toLocal(values[0])}
        onValue={setMoment}
      />
    );
  }
  const zones = [...new Set([condition.tz || "UTC", "UTC", ...Intl.supportedValuesOf("timeZone")])];
  return (
    <>
      {kind === "query" && (
        <Field
          label={t("Parameter")}
          required
          autocapitalize="none"
          value={condition.parameter}
          onValue={(parameter) => update({ parameter })}
        />
      )}
      <Chips
        label={t("Is any of")}
        name={name}
        values={values}
        onValues={(chosen) => update({ values: chosen })}
        options={options}
        keepCommas={kind === "query"}
        suggestions={kind === "os" ? systems : kind === "browser" ? browsers : undefined}
        placeholder={kind === "query" && values.length === 0 ? t("Any value") : examples[kind]}
        blank={kind === "referrer" ? t("No referrer") : kind === "query" ? t("No value") : undefined}
      />
      {isZoned(kind) && (
        <Select label={t("Time zone")} value={condition.tz || "UTC"} options={ownLabels(zones)} onValue={(tz) => update({ tz })} />
      )}
    </>
  );
}
