import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { invalid } from "../api/refusal";
import { boot } from "../boot";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { Actions, Checkbox, Field, Form } from "../ui/form";

type Webhook = Schema<"Webhook">;

const spaceEvents: Record<string, string> = {
  "link.created": t("A link is made"),
  "link.edited": t("A link is edited"),
  "link.deleted": t("A link is deleted"),
  "link.*": t("Any change to a link"),
  "click.batch": t("Clicks"),
  "member.*": t("Members"),
  "domain.*": t("Domains"),
  "space.*": t("Space"),
  ...(boot.region ? { "conflict.*": t("Conflicts between regions") } : {}),
};
const serverEvents: Record<string, string> = { ...spaceEvents, "review.*": t("Review"), "blocklist.*": t("Blocklists") };

interface WebhookFormProps {
  /** Absent for a new one. */
  hook?: Webhook;
  space?: string;
  onSaved: (hook: Webhook) => void;
  onClose: () => void;
}

export function WebhookForm({ hook, space, onSaved, onClose }: WebhookFormProps) {
  const [events, setEvents] = useState(hook?.events ?? ["link.*"]);
  const labels = space || hook?.space ? spaceEvents : serverEvents;
  // The API has finer kinds, which an edit must not lose.
  const offered = [...new Set([...Object.keys(labels), ...(hook?.events ?? [])])];
  const save = async (value: (name: string) => string) => {
    if (events.length === 0) throw invalid("events", t("Choose at least one kind of event."));
    const body = { url: value("url").trim(), description: value("description"), events };
    const saved = hook
      ? await sure(api.PATCH("/webhooks/{id}", { params: { path: { id: hook.id } }, body }))
      : await sure(api.POST("/webhooks", { body: { ...body, space, all_spaces: !space } }));
    onClose();
    onSaved(saved);
  };
  return (
    <Dialog title={hook ? t("Edit the webhook") : t("New webhook")} onClose={onClose}>
      <Form onSubmit={save}>
        <Field label={t("URL")} name="url" initial={hook?.url} required autofocus inputMode="url" placeholder="https://example.com/hooks" />
        <Field label={t("Description")} name="description" initial={hook?.description} />
        <fieldset>
          <legend>{t("Events")}</legend>
          <div class="webhook-events">
            {offered.map((event) => (
              <Checkbox
                key={event}
                label={labels[event] ?? event}
                hint={labels[event] && <code>{event}</code>}
                checked={events.includes(event)}
                onValue={(on) => setEvents(on ? [...events, event] : events.filter((other) => other !== event))}
              />
            ))}
          </div>
        </fieldset>
        <Actions label={hook ? t("Save") : t("Make the webhook")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
