import { Calendar, Check, ChevronDown, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { invalid } from "../api/refusal";
import { t } from "../language";
import { navigate } from "../shell/router";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { timeZone } from "../ui/format";
import { useShortcuts } from "../ui/keys";
import { Menu } from "../ui/menu";
import { dimensionNames, dimensions, linkName, valueName } from "./dimensions";
import { dateKey, presets } from "./range";
import { useView } from "./view";

export function RangeMenu() {
  const { range, withRange } = useView();
  const [custom, setCustom] = useState(false);
  useShortcuts({
    ...Object.fromEntries(presets.map(({ id, key }) => [key, () => id !== range.id && navigate(withRange(id))])),
    c: () => setCustom(true),
  });
  const choice = (id: string, label: string, key: string) => (
    <>
      <span class="grow">{label}</span>
      {id === range.id && <Check />}
      <kbd class="stats-shortcut" aria-hidden="true">
        {key}
      </kbd>
    </>
  );
  return (
    <>
      <Menu
        button={
          <>
            <Calendar /> {range.label} <ChevronDown />
          </>
        }
      >
        {presets.map(({ id, label, key }) => (
          <a key={id} href={withRange(id)} aria-current={id === range.id} aria-keyshortcuts={key}>
            {choice(id, label, key)}
          </a>
        ))}
        <hr />
        <button aria-keyshortcuts="c" onClick={() => setCustom(true)}>
          {choice("custom", t("Custom range"), "c")}
        </button>
      </Menu>
      {custom && <CustomRange onClose={() => setCustom(false)} />}
    </>
  );
}

function CustomRange({ onClose }: { onClose: () => void }) {
  const { range, withQuery } = useView();
  const today = dateKey(new Date());
  const apply = (value: (name: string) => string) => {
    if (value("to") < value("from")) throw invalid("to", t("The last day lies before the first."));
    navigate(withQuery({ from: value("from"), to: value("to"), range: undefined, by: undefined }));
    onClose();
  };
  const limits = { type: "date", required: true, min: "2000-01-01", max: today } as const;
  return (
    <Dialog title={t("Custom range")} onClose={onClose}>
      <Form onSubmit={apply}>
        <div class="columns">
          <Field label={t("First day")} name="from" initial={range.from} autofocus {...limits} />
          <Field label={t("Last day")} name="to" initial={range.to && range.to < today ? range.to : today} {...limits} />
        </div>
        <small>{t("Days are in your time zone, {zone}.", { zone: timeZone })}</small>
        <Actions label={t("Apply")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

/** `code` is that of the link in view, if it is known. */
export function Chips({ code }: { code?: string }) {
  const { filters, chosen, withFilter, withQuery, withoutFilters } = useView();
  const chips = dimensions.flatMap((dimension) => {
    const value = chosen(dimension);
    if (value === undefined) return [];
    const text = dimension === "link" ? (code ? linkName(value, code) : `#${value}`) : valueName(dimension, value);
    return { name: dimensionNames[dimension], text, without: withFilter(dimension, undefined) };
  });
  if (filters.tag) chips.unshift({ name: t("Tag"), text: filters.tag, without: withQuery({ tag: undefined }) });
  const filtered = Object.keys(filters).length > 0;
  useShortcuts({ Escape: filtered ? () => navigate(withoutFilters) : undefined });
  if (!filtered) return null;
  return (
    <div class="row wrap stats-chips" role="group" aria-label={t("Filters")}>
      {chips.map(({ name, text, without }) => (
        <a key={name} class="stats-chip" href={without} title={text} aria-label={t("Remove the filter {name}: {text}", { name, text })}>
          <span class="soft">{name}</span> <strong class="clip">{text}</strong> <X />
        </a>
      ))}
      <a class="button ghost small" href={withoutFilters} aria-keyshortcuts="Escape">
        {t("Clear filters")}
      </a>
    </div>
  );
}
