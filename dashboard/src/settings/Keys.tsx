import { KeyRound } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { boot } from "../boot";
import { plural, t } from "../language";
import { href } from "../shell/router";
import { roleNames } from "../shell/space";
import { Confirm, Dialog } from "../ui/dialog";
import { Actions, Checkbox, Field, Form, Select } from "../ui/form";
import { Ago } from "../ui/format";
import { Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { useDialog } from "./hooks";
import { useAccounts, useSpaceNames } from "./names";
import { SecretDialog, StateBadge, type States } from "./parts";
import { type Role, RoleSelect } from "./roles";

type Key = Schema<"Key">;
type Kind = NonNullable<Schema<"NewKey">["kind"]>;

const states: States = {
  revoked: ["plain", t("Revoked")],
  expired: ["plain", t("Expired")],
  orphaned: ["warning", t("Its holder lost access")],
};

const purposes: Record<Kind, string> = {
  space: t("A key lets a program act in this space. It stops working if the person who made it leaves."),
  account: t("A personal key can do all that you can, in every space. For a program that needs one space, make a key in its settings."),
  service: t("Every key on this server. One made here is a service key, which reaches sequences, namespaces or spaces, but never links."),
};

/** It comes from the server's settings, and cannot be revoked. */
const configuredKey = 1;

const canRevoke = (key: Key) =>
  !key.revoked_at && key.id !== configuredKey && (key.kind === "space" || key.account === boot.account || boot.admin);
const nameOf = (key: Key) => key.name || t("Key {id}", { id: String(key.id) });

/** Makes keys of one kind. It lists those of the space, of the viewer, or for "service" of everyone. */
export function Keys({ kind, space, canCreate = true }: { kind: Kind; space?: string; canCreate?: boolean }) {
  const keys = usePages(
    async (cursor) => {
      const page = await sure(api.GET("/keys", { params: { query: { space, limit: 1000, cursor } } }));
      return { ...page, items: (page.items ?? []).filter((key) => kind !== "account" || key.account === boot.account) };
    },
    [kind, space],
  );
  const accounts = useAccounts(space);
  const spaceName = useSpaceNames(!space);
  const [dialog, open] = useDialog();
  const made = (key: Key) => {
    keys.reload();
    open((close) => (
      <SecretDialog title={t("Your new key")} secret={key.key ?? ""} onClose={close}>
        <p>
          {t("Send it with each call, in the header Authorization: Bearer.")}{" "}
          <a href={href("docs")} target="_blank">
            {t("API reference")}
          </a>
        </p>
      </SecretDialog>
    ));
  };
  const askToRevoke = (key: Key) => {
    const revoke = () => sure(api.DELETE("/keys/{id}", { params: { path: { id: key.id } } })).then(keys.reload);
    open((close) => (
      <Confirm title={t("Revoke {name}?", { name: nameOf(key) })} action={t("Revoke")} onConfirm={revoke} onClose={close}>
        <p>{t("Programs that use this key are refused from now on. The links that it made stay. This cannot be undone.")}</p>
      </Confirm>
    ));
  };
  const reach = (key: Key) => {
    if (key.kind === "account") return t("Personal key");
    if (key.kind === "space") return [!space && key.space && spaceName(key.space), roleNames[key.role ?? ""]].filter(Boolean).join(" · ");
    return [t("Service key"), ...(key.sequences ?? []), ...(key.namespaces ?? []), key.space_service && t("Space service")]
      .filter(Boolean)
      .join(" · ");
  };
  const columns: Column<Key>[] = [
    {
      title: t("Name"),
      kind: "lead",
      cell: (key) => (
        <>
          <strong>{nameOf(key)}</strong> {key.status !== "active" && <StateBadge of={states} state={key.status} />}
          <small class="second-line">
            {kind === "account" ? reach(key) : `${reach(key)} · ${t("Held by {name}", { name: accounts.nameOf(key.account) })}`}
          </small>
        </>
      ),
    },
    { title: t("Created"), cell: (key) => <Ago at={key.created_at} /> },
    { title: t("Expires"), cell: (key) => !key.revoked_at && (key.expires_at ? <Ago at={key.expires_at} /> : t("Never")) },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (key) =>
        canRevoke(key) && (
          <button class="small" onClick={() => askToRevoke(key)}>
            {t("Revoke")}
          </button>
        ),
    },
  ];
  const create = canCreate && (
    <button class="primary" onClick={() => open((close) => <NewKey kind={kind} space={space} onMade={made} onClose={close} />)}>
      {t("New key")}
    </button>
  );
  return (
    <Card title={t("API keys")} text={purposes[kind]} actions={create}>
      <Await of={keys} empty={<Empty icon={KeyRound} title={t("No keys yet")} />}>
        {(rows) => (
          <Table
            rows={rows.toSorted((a, b) => Number(!!a.revoked_at) - Number(!!b.revoked_at))}
            columns={columns}
            keyOf={(key) => key.id}
          />
        )}
      </Await>
      {dialog}
    </Card>
  );
}

const lifetimes: [string, string][] = [
  ["", t("Never")],
  ...[7, 30, 90, 365].map((days): [string, string] => [String(days), plural(days, "In {count} day", "In {count} days")]),
];

function NewKey({ kind, space, onMade, onClose }: { kind: Kind; space?: string; onMade: (key: Key) => void; onClose: () => void }) {
  const create = async (value: (name: string) => string) => {
    const list = (name: string) =>
      value(name)
        .split(/[\s,]+/)
        .filter(Boolean);
    const days = Number(value("expires_at"));
    const scope = {
      space: { space, role: value("role") as Role },
      account: {},
      service: { sequences: list("sequences"), namespaces: list("namespaces"), space_service: Boolean(value("space_service")) },
    }[kind];
    const expires_at = days ? new Date(Date.now() + days * 86_400_000).toISOString() : undefined;
    onMade(await sure(api.POST("/keys", { body: { kind, name: value("name"), expires_at, ...scope } })));
  };
  return (
    <Dialog title={t("New key")} onClose={onClose}>
      <Form onSubmit={create}>
        <Field
          label={t("Name")}
          name="name"
          required
          autofocus
          autocomplete="off"
          hint={t("What it is for, so that you know later what revoking it would stop.")}
        />
        {kind === "space" && <RoleSelect />}
        {kind === "service" && (
          <>
            <Field label={t("Sequences")} name="sequences" placeholder="orders, shop.*" autocapitalize="none" />
            <Field label={t("Namespaces")} name="namespaces" autocapitalize="none" />
            <Checkbox
              label={t("Space service")}
              name="space_service"
              hint={t("Looks up all spaces and accounts, and manages those that such keys make.")}
            />
          </>
        )}
        <Select label={t("Expires")} name="expires_at" options={lifetimes} />
        <Actions label={t("Make the key")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
