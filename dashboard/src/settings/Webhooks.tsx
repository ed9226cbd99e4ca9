import { Webhook as WebhookIcon } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { plural, t } from "../language";
import { Button } from "../ui/button";
import { Confirm, Dialog } from "../ui/dialog";
import { Actions, Form, Select } from "../ui/form";
import { formatMoment } from "../ui/format";
import { Badge, Card, Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { Deliveries, sendTest } from "./Deliveries";
import { type Open, useDialog } from "./hooks";
import { useSpaceNames } from "./names";
import { RowMenu, SecretDialog, StateBadge, type States } from "./parts";
import { WebhookForm } from "./WebhookForm";

type Webhook = Schema<"Webhook">;

const states: States = { active: ["good", t("Active")], paused: ["plain", t("Paused")], disabled: ["danger", t("Disabled")] };

/** Without a space it lists all, and makes webhooks for the whole server. */
export function Webhooks({ space, readOnly }: { space?: string; readOnly?: boolean }) {
  const hooks = usePages((cursor) => sure(api.GET("/webhooks", { params: { query: { space, cursor } } })), [space]);
  const spaceName = useSpaceNames(!space);
  const [dialog, open] = useDialog();
  const changed = ({ secret }: Partial<Webhook> = {}) => {
    hooks.reload();
    if (!secret) return;
    open((close) => (
      <SecretDialog title={t("The signing secret")} secret={secret} onClose={close}>
        <p>{t("Give it to a Standard Webhooks library, to check that a call comes from Jaunt.")}</p>
      </SecretDialog>
    ));
  };
  const create = !readOnly && (
    <button class="primary" onClick={() => open((close) => <WebhookForm space={space} onSaved={changed} onClose={close} />)}>
      {t("New webhook")}
    </button>
  );
  const purpose = space
    ? t("Jaunt posts this space's events to your URL as they happen.")
    : t("Every webhook on this server. One made here hears of all spaces.");
  return (
    <Card title={t("Webhooks")} text={purpose} actions={create}>
      <Await of={hooks} empty={<Empty icon={WebhookIcon} title={t("No webhooks yet")} />}>
        {(rows) => (
          <ul class="divided-list">
            {rows.map((hook) => (
              <li key={hook.id} class="stack tight">
                <div class="row wrap">
                  <h3 class="webhook-url">{hook.url}</h3>
                  <div class="row">
                    <StateBadge of={states} state={hook.status} />
                    <Controls hook={hook} readOnly={readOnly} open={open} onChange={changed} />
                  </div>
                </div>
                {hook.description && <p class="soft">{hook.description}</p>}
                <div class="row wrap">
                  {!space && <Badge tone="accent">{hook.space ? spaceName(hook.space) : t("All spaces")}</Badge>}
                  {hook.events?.map((event) => (
                    <Badge key={event}>{event}</Badge>
                  ))}
                </div>
                <Condition hook={hook} />
              </li>
            ))}
          </ul>
        )}
      </Await>
      {dialog}
    </Card>
  );
}

function Condition({ hook }: { hook: Webhook }) {
  const troubles = [
    hook.status === "disabled" && t("The receiver is gone or kept failing. No new events are gathered until you resume the webhook."),
    hook.failing_since && t("Calls have been failing since {time}.", { time: formatMoment(hook.failing_since) }),
    hook.dropped > 0 &&
      plural(hook.dropped, "{count} event was dropped for lack of room.", "{count} events were dropped for lack of room."),
  ].filter(Boolean);
  return (
    <>
      {hook.pending > 0 && <small>{plural(hook.pending, "{count} delivery is waiting.", "{count} deliveries are waiting.")}</small>}
      {hook.old_secret_until && <small>{t("The old secret signs too until {time}.", { time: formatMoment(hook.old_secret_until) })}</small>}
      {troubles.length > 0 && <Notice tone="warning">{troubles.join(" ")}</Notice>}
    </>
  );
}

const graces: [string, string][] = [
  ["86400", t("For a day")],
  ["604800", t("For a week")],
  ["0", t("Not at all, because it has leaked")],
];

function Controls({
  hook,
  readOnly,
  open,
  onChange,
}: {
  hook: Webhook;
  readOnly?: boolean;
  open: Open;
  onChange: (hook?: Webhook) => void;
}) {
  const params = { path: { id: hook.id } };
  const paused = hook.status !== "active";
  const showLog = () =>
    open((close) => {
      const leave = () => {
        close();
        onChange();
      };
      return <Deliveries hook={hook} readOnly={readOnly} onClose={leave} />;
    });
  const rotate = async (value: (name: string) => string) =>
    onChange(await sure(api.POST("/webhooks/{id}/secret", { params, body: { grace_seconds: Number(value("grace_seconds")) } })));
  const askToRotate = () =>
    open((close) => (
      <Dialog title={t("Replace the secret")} onClose={close}>
        <Form onSubmit={rotate}>
          <Select
            label={t("Keep the old one working")}
            name="grace_seconds"
            options={graces}
            hint={t("Meanwhile both secrets sign, so the receiver can change over at any moment.")}
          />
          <Actions label={t("Replace the secret")} onCancel={close} />
        </Form>
      </Dialog>
    ));
  const remove = () => sure(api.DELETE("/webhooks/{id}", { params })).then(() => onChange());
  const askToDelete = () =>
    open((close) => (
      <Confirm title={t("Delete this webhook?")} action={t("Delete")} onConfirm={remove} onClose={close}>
        <code>{hook.url}</code>
        <p>{t("Its waiting deliveries, its log and its secret are lost.")}</p>
      </Confirm>
    ));
  return (
    <>
      <button class="small" onClick={showLog}>
        {t("Deliveries")}
      </button>
      {!readOnly && (
        <RowMenu name={hook.url}>
          <button onClick={() => open((close) => <WebhookForm hook={hook} onSaved={onChange} onClose={close} />)}>{t("Edit")}</button>
          <Button onPress={() => sendTest(hook).then(showLog)}>{t("Send a test")}</Button>
          <Button onPress={() => sure(api.PATCH("/webhooks/{id}", { params, body: { paused: !paused } })).then(onChange)}>
            {paused ? t("Resume") : t("Pause")}
          </Button>
          <button onClick={askToRotate}>{t("Replace the secret")}</button>
          <hr />
          <button class="danger" onClick={askToDelete}>
            {t("Delete")}
          </button>
        </RowMenu>
      )}
    </>
  );
}
