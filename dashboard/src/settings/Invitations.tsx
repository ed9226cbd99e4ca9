import { MailPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { roleNames } from "../shell/space";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { Ago } from "../ui/format";
import { Badge, Card, Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import { useDialog } from "./hooks";
import { useAccounts, useSpaceNames } from "./names";
import { HandOver } from "./parts";
import { type Role, RoleSelect } from "./roles";

type Invitation = Schema<"Invitation">;

const noNewcomers = (
  <Notice tone="warning">
    {t("This invitation works only for someone who already has an account. On this server, only an administrator can invite a newcomer.")}
  </Notice>
);

/** Without a space it lists all, and invites to the server alone. */
export function Invitations({ space }: { space?: string }) {
  const invitations = usePages((cursor) => sure(api.GET("/invitations", { params: { query: { space, cursor } } })), [space]);
  const { nameOf } = useAccounts(space);
  const spaceName = useSpaceNames(!space);
  const [dialog, open] = useDialog();
  const made = (invitation: Invitation) => {
    invitations.reload();
    if (invitation.mailed) return toast(t("The invitation was mailed to {address}.", { address: invitation.email ?? "" }));
    open((close) => (
      <HandOver title={t("The invitation is ready")} link={invitation} onClose={close}>
        {!invitation.admits && noNewcomers}
      </HandOver>
    ));
  };
  const withdraw = async ({ id }: Invitation) => {
    await sure(api.DELETE("/invitations/{id}", { params: { path: { id } } }));
    invitations.reload();
    toast(t("The invitation is withdrawn."));
  };
  const offer = (one: Invitation) =>
    one.space ? [!space && spaceName(one.space), roleNames[one.role ?? ""]].filter(Boolean).join(" · ") : t("An account");
  const columns: Column<Invitation>[] = [
    {
      title: t("Invited"),
      kind: "lead",
      cell: (one) => (
        <>
          <strong>{one.email || t("Whoever has the link")}</strong>{" "}
          {!one.admits && <Badge tone="warning">{t("Existing accounts only")}</Badge>}
          <small class="second-line">{t("Made by {name}", { name: nameOf(one.creator) })}</small>
        </>
      ),
    },
    { title: t("Offers"), cell: offer },
    { title: t("Expires"), cell: (one) => <Ago at={one.expires_at} /> },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (one) => (
        <Button class="small" onPress={() => withdraw(one)}>
          {t("Withdraw")}
        </Button>
      ),
    },
  ];
  const invite = (
    <button class="primary" onClick={() => open((close) => <Invite space={space} onMade={made} onClose={close} />)}>
      {t("Invite someone")}
    </button>
  );
  return (
    <Card title={t("Invitations")} text={t("An invitation works once, for seven days.")} actions={invite}>
      <Await of={invitations} empty={<Empty icon={MailPlus} title={t("No open invitations")} />}>
        {(rows) => <Table rows={rows} columns={columns} keyOf={(one) => one.id} />}
      </Await>
      {dialog}
    </Card>
  );
}

function Invite({ space, onMade, onClose }: { space?: string; onMade: (made: Invitation) => void; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const email = typed.trim() || undefined;
  const send = async (value: (name: string) => string) => {
    const made = await sure(api.POST("/invitations", { body: { space, email, role: space ? (value("role") as Role) : undefined } }));
    onClose();
    onMade(made);
  };
  return (
    <Dialog title={t("Invite someone")} onClose={onClose}>
      <Form onSubmit={send}>
        {!boot.admin && boot.registration === "closed" && noNewcomers}
        {!space && <p>{t("They choose a username and a password, and get a space of their own.")}</p>}
        {boot.mail ? (
          <Field
            label={t("Email address")}
            name="email"
            type="email"
            autofocus
            value={typed}
            onValue={setTyped}
            hint={t("Leave it empty to get a link that you send yourself.")}
          />
        ) : (
          <p class="soft">{t("This server sends no mail, so you get a link to send yourself.")}</p>
        )}
        {space && <RoleSelect />}
        <Actions label={email ? t("Mail the invitation") : t("Make the link")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
