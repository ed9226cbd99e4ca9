import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { accountName, roleNames, useHere } from "../shell/space";
import { Confirm, Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { Ago } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Await } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import { useDialog } from "./hooks";
import { Invitations } from "./Invitations";
import { RowMenu } from "./parts";
import { type Role, RoleSelect } from "./roles";

type Member = Schema<"Member">;

const nameOf = (member: Member) => accountName(member.account, member.username);

export function Members() {
  const { id, space, canManage, reload } = useHere();
  const members = usePages(
    (cursor) => sure(api.GET("/spaces/{id}/members", { params: { path: { id }, query: { limit: 100, cursor } } })),
    [id],
  );
  const [dialog, open] = useDialog();
  const changed = () => {
    members.reload();
    reload();
  };
  const askRole = (member?: Member) =>
    open((close) => {
      const save = async (value: (name: string) => string) => {
        const account = member ? String(member.account) : `@${value("account").trim().replace(/^@/, "")}`;
        await sure(api.PUT("/spaces/{id}/members/{account}", { params: { path: { id, account } }, body: { role: value("role") as Role } }));
        close();
        changed();
        toast(t("Saved"));
      };
      return (
        <Dialog title={member ? t("The role of {name}", { name: nameOf(member) }) : t("Add someone who has an account")} onClose={close}>
          <Form onSubmit={save}>
            {!member && <Field label={t("Username")} name="account" required autofocus autocapitalize="none" />}
            <RoleSelect initial={member?.role} />
            <Actions label={member ? t("Save") : t("Add")} onCancel={close} />
          </Form>
        </Dialog>
      );
    });
  const askRemoval = (member: Member) => {
    const params = { path: { id, account: String(member.account) }, query: { reclaim: false } };
    const remove = () => sure(api.DELETE("/spaces/{id}/members/{account}", { params })).then(changed);
    open((close) => (
      <Confirm title={t("Remove {name}?", { name: nameOf(member) })} action={t("Remove")} onConfirm={remove} onClose={close}>
        <p>{t("They lose access to this space, and the keys that they made for it stop working. Their links stay.")}</p>
      </Confirm>
    ));
  };
  const controls = (member: Member) =>
    canManage &&
    (member.role !== "owner" || space.owners?.length !== 1) && (
      <RowMenu name={nameOf(member)}>
        <button onClick={() => askRole(member)}>{t("Change the role")}</button>
        {member.account !== boot.account && (
          <button class="danger" onClick={() => askRemoval(member)}>
            {t("Remove")}
          </button>
        )}
      </RowMenu>
    );
  const columns: Column<Member>[] = [
    {
      title: t("Name"),
      kind: "lead",
      cell: (member) => (
        <>
          <strong>{nameOf(member)}</strong> {member.account === boot.account && <Badge>{t("You")}</Badge>}
        </>
      ),
    },
    { title: t("Role"), cell: (member) => roleNames[member.role] },
    { title: t("Joined"), cell: (member) => <Ago at={member.created_at} /> },
    { title: t("Actions"), kind: "controls", cell: controls },
  ];
  return (
    <>
      <Card title={t("Members")} actions={canManage && <button onClick={() => askRole()}>{t("Add by username")}</button>}>
        <Await of={members}>{(rows) => <Table rows={rows} columns={columns} keyOf={(member) => member.account} />}</Await>
      </Card>
      {canManage && <Invitations space={id} />}
      {dialog}
    </>
  );
}
