import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form, Select } from "../ui/form";
import { formatDistance, formatNumber } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Await } from "../ui/states";
import { useDialog } from "./hooks";

type Quotas = Schema<"Quotas">;
type Quota = Schema<"QuotaUsage">;
type Holder = Pick<Quotas, "holder" | "id">;

const measures = [
  ["links", t("Links")],
  ["links_per_day", t("New links per day")],
  ["api_calls_per_day", t("API calls per day")],
  ["domains", t("Domains")],
] as const;

const read = ({ holder, id }: Holder) =>
  holder === "space"
    ? sure(api.GET("/spaces/{id}/quotas", { params: { path: { id: String(id) } } }))
    : sure(api.GET("/accounts/{id}/quotas", { params: { path: { id } } }));

const write = ({ holder, id }: Holder, body: Schema<"QuotaPatch">) =>
  holder === "space"
    ? sure(api.PATCH("/spaces/{id}/quotas", { params: { path: { id: String(id) } }, body }))
    : sure(api.PATCH("/accounts/{id}/quotas", { params: { path: { id } }, body }));

export function Usage({ holder, id, title = t("Usage") }: Holder & { title?: string }) {
  const quotas = useLoad(() => read({ holder, id }), [holder, id]);
  const [dialog, open] = useDialog();
  const { data } = quotas;
  const edit = boot.admin && data && (
    <button onClick={() => open((close) => <Limits quotas={data} onSaved={quotas.reload} onClose={close} />)}>
      {t("Change the limits")}
    </button>
  );
  const text =
    holder === "space"
      ? t("Counted for the whole space. Administrators set the limits.")
      : t("Counted for the account, across its spaces. Administrators set the limits.");
  return (
    <Card title={title} text={text} actions={edit}>
      <Await of={quotas}>
        {(all) => (
          <ul class="plain-list quota-grid">
            {measures.map(([name, label]) => (
              <Meter key={name} label={label} quota={all[name]} />
            ))}
          </ul>
        )}
      </Await>
      {dialog}
    </Card>
  );
}

function Meter({ label, quota: { used, limit, overridden, resets_at } }: { label: string; quota: Quota }) {
  const share = limit === null ? 0 : limit === 0 ? 1 : Math.min(1, (used ?? 0) / limit);
  return (
    <li class={`stack tight ${share === 1 ? "danger" : share >= 0.8 ? "warning" : "accent"}`}>
      <div class="row wrap">
        <h3 class="grow">{label}</h3>
        {overridden && <Badge>{t("Own limit")}</Badge>}
        {share === 1 && <Badge tone="danger">{t("Used up")}</Badge>}
      </div>
      <p>
        <span class="quota-used">{used === null ? "–" : formatNumber(used)}</span>{" "}
        <span class="soft">{limit === null ? t("No limit") : `/ ${formatNumber(limit)}`}</span>
      </p>
      {limit !== null && (
        <div class="quota-bar">
          <div style={{ width: `${share * 100}%` }} />
        </div>
      )}
      {used === null ? (
        <small>{t("Counted only while there is a limit.")}</small>
      ) : (
        resets_at && <small>{t("Starts again {when}.", { when: formatDistance(resets_at) })}</small>
      )}
    </li>
  );
}

function Limits({ quotas, onSaved, onClose }: { quotas: Quotas; onSaved: () => void; onClose: () => void }) {
  const save = async (value: (name: string) => string) => {
    const limitOf = (name: string) => (value(name) === "default" ? null : value(name) === "none" ? -1 : Number(value(`${name}.limit`)));
    await write(quotas, Object.fromEntries(measures.map(([name]) => [name, limitOf(name)])));
    onClose();
    onSaved();
  };
  return (
    <Dialog title={t("Change the limits")} onClose={onClose}>
      <Form onSubmit={save}>
        <p class="soft">{t("A lower limit takes nothing away. It only refuses more.")}</p>
        {measures.map(([name, label]) => (
          <Limit key={name} name={name} label={label} quota={quotas[name]} />
        ))}
        <Actions label={t("Save")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

function Limit({ name, label, quota }: { name: string; label: string; quota: Quota }) {
  const [way, setWay] = useState(!quota.overridden ? "default" : quota.limit === null ? "none" : "own");
  const options = { default: t("The server's default"), none: t("No limit"), own: t("Own limit") };
  return (
    <div class="filter-row">
      <Select label={label} name={name} value={way} onValue={setWay} options={options} />
      {way === "own" && (
        <Field
          bare
          label={t("Limit of {name}", { name: label })}
          name={`${name}.limit`}
          type="number"
          min={0}
          required
          initial={String(quota.limit ?? "")}
        />
      )}
    </div>
  );
}
