import { Send } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Select } from "../ui/form";
import { Ago, formatMoment } from "../ui/format";
import { Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { usePolling } from "./hooks";
import { StateBadge, type States } from "./parts";

type Webhook = Schema<"Webhook">;
type Delivery = Schema<"Delivery">;

const states: States = { pending: ["accent", t("Waiting")], delivered: ["good", t("Delivered")], failed: ["danger", t("Failed")] };
const filters = { "": t("All"), ...Object.fromEntries(Object.entries(states).map(([state, [, label]]) => [state, label])) };
const pageSize = 25;

export const sendTest = ({ id }: Webhook) => sure(api.POST("/webhooks/{id}/deliveries", { params: { path: { id } } }));

export function Deliveries({ hook, readOnly, onClose }: { hook: Webhook; readOnly?: boolean; onClose: () => void }) {
  const { id } = hook;
  const [status, setStatus] = useState("");
  const log = usePages(
    (cursor) =>
      sure(
        api.GET("/webhooks/{id}/deliveries", { params: { path: { id }, query: { status: status || undefined, limit: pageSize, cursor } } }),
      ),
    [id, status],
  );
  const active = hook.status === "active";
  // A reload would take away the later pages.
  usePolling(log.reload, 2, active && log.data && log.data.length <= pageSize && log.data.some((one) => one.status === "pending"));
  const replay = (delivery: number) =>
    sure(api.POST("/webhooks/{id}/deliveries/{delivery}/replay", { params: { path: { id, delivery } } })).then(log.reload);
  return (
    <Dialog wide title={t("Deliveries")} onClose={onClose}>
      <code>{hook.url}</code>
      {!active && <Notice tone="warning">{t("Nothing is sent until the webhook is resumed.")}</Notice>}
      <div class="row wrap">
        <Select bare label={t("Status")} value={status} onValue={setStatus} options={filters} />
        <span class="grow" />
        {!readOnly && <Button onPress={() => sendTest(hook).then(log.reload)}>{t("Send a test")}</Button>}
      </div>
      <Await of={log} empty={<Empty icon={Send} title={t("No deliveries")} />}>
        {(rows) => (
          <div>
            {rows.map((delivery) => (
              <details key={delivery.id} class="delivery">
                <summary>
                  <code>{delivery.type}</code> <StateBadge of={states} state={delivery.status} />
                  <small>
                    <Ago at={delivery.created_at} />
                  </small>
                </summary>
                <div class="stack tight">
                  <Attempts delivery={delivery} />
                  <pre>{JSON.stringify(delivery.payload, null, 2)}</pre>
                  <div class="row">
                    <small class="grow">{delivery.message_id}</small>
                    {!readOnly && (
                      <Button class="small" onPress={() => replay(delivery.id)}>
                        {t("Send again")}
                      </Button>
                    )}
                  </div>
                </div>
              </details>
            ))}
          </div>
        )}
      </Await>
    </Dialog>
  );
}

function Attempts({ delivery }: { delivery: Delivery }) {
  return (
    <ul class="plain-list">
      {delivery.attempts?.map(({ at, status, error, duration_ms }) => (
        <li key={at}>
          <span class="soft">{formatMoment(at)}</span>{" "}
          {error ?? t("Answered {status} in {duration} ms", { status: status ?? 0, duration: duration_ms })}
        </li>
      ))}
      {delivery.next_attempt_at && <li class="soft">{t("Next attempt: {time}", { time: formatMoment(delivery.next_attempt_at) })}</li>}
    </ul>
  );
}
