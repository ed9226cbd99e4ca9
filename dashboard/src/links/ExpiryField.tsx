import { boot } from "../boot";
import { t } from "../language";
import { Field, Select } from "../ui/form";
import { formatDate, formatMoment } from "../ui/format";
import type { Draft } from "./draft";
import { day } from "./link";
import { latestLocal, toLocal } from "./time";

const periods: [number, string][] = [
  [3600, t("In an hour")],
  [day, t("In a day")],
  [7 * day, t("In a week")],
  [30 * day, t("In 30 days")],
  [365 * day, t("In a year")],
];

export type Expiry = Pick<Draft, "expiry" | "expiresAt">;

interface ExpiryProps {
  value: Expiry & { startsAt?: string };
  change: (changes: Partial<Expiry>) => void;
  /** Only a new link can get the server's default. */
  isNew?: boolean;
}

export function ExpiryField({ value: { expiry, expiresAt, startsAt }, change, isNew }: ExpiryProps) {
  const { defaultExpiry, maxExpiry } = boot;
  const standard =
    defaultExpiry === 0 ? t("Never") : (periods.find(([seconds]) => seconds === defaultExpiry)?.[1] ?? t("The server's default"));
  const offered: [boolean, string, string][] = [
    [Boolean(isNew), "default", standard],
    [expiry === "never" || (maxExpiry === 0 && !(isNew && defaultExpiry === 0)), "never", t("Never")],
    ...periods.map(([seconds, label]): [boolean, string, string] => [
      (maxExpiry === 0 || seconds <= maxExpiry) && !(isNew && seconds === defaultExpiry),
      String(seconds),
      label,
    ]),
    [true, "date", t("On a date…")],
  ];
  const seconds = expiry === "default" ? defaultExpiry : Number(expiry);
  const from = expiry === "default" && startsAt ? Math.max(Date.now(), new Date(startsAt).getTime()) : Date.now();
  const hint =
    expiry === "date"
      ? undefined
      : seconds > 0
        ? t("Stops working {date}.", { date: (seconds > day ? formatDate : formatMoment)(from + seconds * 1000) })
        : t("Safe to print.");
  const choose = (chosen: string) =>
    change({ expiry: chosen, expiresAt: expiresAt || toLocal(new Date(Date.now() + 7 * day * 1000).toISOString()) });
  return (
    <div class="stack tight">
      <Select
        label={t("Expires")}
        name={expiry === "date" ? undefined : "expires_at"}
        hint={hint}
        value={expiry}
        onValue={choose}
        options={offered.flatMap(([shown, value, label]): [string, string][] => (shown ? [[value, label]] : []))}
      />
      {expiry === "date" && (
        <Field
          label={t("Date and time")}
          bare
          name="expires_at"
          type="datetime-local"
          max={latestLocal}
          required
          value={expiresAt}
          onValue={(at) => change({ expiresAt: at })}
        />
      )}
    </div>
  );
}
