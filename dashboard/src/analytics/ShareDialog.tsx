import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Copyable } from "../ui/button";
import { copy } from "../ui/clipboard";
import { Confirm, Dialog } from "../ui/dialog";
import { Actions, Field, Form, Select } from "../ui/form";
import { formatDate } from "../ui/format";
import { Badge, Notice } from "../ui/layout";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";
import { linkName } from "./dimensions";
import { useView } from "./view";

type Share = Schema<"Share">;

export function scopeName({ link_id, code, tag }: { link_id?: number; code?: string; tag?: string }): string {
  if (link_id) return code ? t("The link {code}", { code: linkName(link_id, code) }) : linkName(link_id);
  return tag ? t("Links tagged {tag}", { tag }) : t("All links of the space");
}

const lifetimes: [string, string][] = [
  ["", t("Never")],
  ["1", t("In a day")],
  ["7", t("In a week")],
  ["30", t("In 30 days")],
  ["365", t("In a year")],
];

/** `code` is that of the link in view, if it is known. */
export function ShareDialog({ code, onClose }: { code?: string; onClose: () => void }) {
  const { id: space } = useHere();
  const { filters } = useView();
  const shares = usePages((cursor, signal) => sure(api.GET("/shares", { params: { query: { space, cursor } }, signal })), [space]);
  const [made, setMade] = useState<Share>();
  const [doomed, setDoomed] = useState<Share>();
  // The narrowest comes first, so that nobody shares more than is in view by accident.
  const scopes = [...(filters.link_id ? [{ link_id: Number(filters.link_id) }] : []), ...(filters.tag ? [{ tag: filters.tag }] : []), {}];

  const create = async (value: (name: string) => string) => {
    const days = Number(value("expires_at"));
    const expires_at = days ? new Date(Date.now() + days * 86_400_000).toISOString() : null;
    const share = await sure(
      api.POST("/shares", { body: { space: Number(space), name: value("name").trim(), expires_at, ...scopes[Number(value("scope"))] } }),
    );
    setMade(share);
    shares.reload();
    if (await copy(share.url ?? "")) toast(t("Copied"));
  };
  const revoke = async ({ id }: Share) => {
    await sure(api.DELETE("/shares/{id}", { params: { path: { id } } }));
    if (made?.id === id) setMade(undefined);
    shares.update((all) => all.filter((share) => share.id !== id));
  };
  return (
    <Dialog title={t("Share these figures")} onClose={onClose}>
      <p class="soft">
        {t(
          "Whoever has the link sees totals and breakdowns, without an account. They see no single clicks, no destinations, and no codes of private or guarded links.",
        )}
      </p>
      {made?.url ? (
        <div class="stack tight">
          <Notice tone="good" alert>
            {t("Keep this link now. It is not shown again.")}
          </Notice>
          <Copyable text={made.url} />
        </div>
      ) : (
        <Form onSubmit={create}>
          <Field label={t("Name")} name="name" hint={t("Optional. It heads the shared page.")} autofocus autocomplete="off" />
          <div class="columns">
            <Select
              label={t("Shows")}
              name="scope"
              options={scopes.map((scope, i): [string, string] => [String(i), scopeName({ ...scope, code })])}
            />
            <Select label={t("Expires")} name="expires_at" options={lifetimes} />
          </div>
          {Object.keys(filters).some((name) => name !== "link_id" && name !== "tag") && (
            <Notice tone="warning">{t("The other filters are not part of a shared link, so it shows more than is in view.")}</Notice>
          )}
          <Actions label={t("Make a shared link")} />
        </Form>
      )}
      <hr />
      <h3>{t("Shared links")}</h3>
      <Await of={shares} empty={<p class="soft">{t("Nothing is shared yet.")}</p>}>
        {(all) => (
          <ul class="plain-list stack">
            {all.map((share) => (
              <li key={share.id} class="row">
                <div class="grow">
                  <p class="clip">{share.name || scopeName(share)}</p>
                  <small>
                    {[
                      share.name ? scopeName(share) : t("Made on {date}", { date: formatDate(share.created_at) }),
                      share.expires_at && t("Until {date}", { date: formatDate(share.expires_at) }),
                      share.status === "suspended" && t("Its maker can no longer edit this space."),
                    ]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                </div>
                {share.status !== "active" && <Badge tone="warning">{share.status === "expired" ? t("Expired") : t("Suspended")}</Badge>}
                <button class="small danger" onClick={() => setDoomed(share)}>
                  {t("Revoke")}
                </button>
              </li>
            ))}
          </ul>
        )}
      </Await>
      {doomed && (
        <Confirm
          title={t("Revoke this shared link?")}
          action={t("Revoke")}
          onConfirm={() => revoke(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          <p>
            {t("“{name}” stops at once for everyone who has it, and cannot be brought back.", { name: doomed.name || scopeName(doomed) })}
          </p>
        </Confirm>
      )}
    </Dialog>
  );
}
