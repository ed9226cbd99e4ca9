import { SearchX } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { useLoad, usePages } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { type Open, useDialog } from "../settings/hooks";
import { Invitations } from "../settings/Invitations";
import { askToDeleteAccount } from "../settings/loss";
import { firstAdministrator } from "../settings/names";
import { RowMenu } from "../settings/parts";
import { href, navigate, useRoute } from "../shell/router";
import { accountName } from "../shell/space";
import { Button } from "../ui/button";
import { Confirm } from "../ui/dialog";
import { Ago } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import { AccountForm, ResetDialog, accountRoles } from "./accountDialogs";
import { BanDialog, standingBans, undoVerdict } from "./bans";
import { Search, findAccounts } from "./search";

type Account = Schema<"Account">;

export function Accounts() {
  const { q } = useRoute().query;
  const accounts = usePages((cursor) => findAccounts(q, cursor), [q]);
  const bans = useLoad(() => standingBans({ verdict: "ban_account" }), []);
  const [dialog, open] = useDialog();
  const bansOf = ({ id }: Account) => bans.data?.filter((ban) => ban.account === id) ?? [];
  const changed = () => {
    accounts.reload();
    bans.reload();
  };
  const made = (account: Account) => {
    // The list is oldest first, and may be long.
    if (q || accounts.more) navigate(href("admin/accounts", { q: account.id }));
    else accounts.reload();
    if (account.role !== "visitor") open((close) => <ResetDialog account={account} onClose={close} />);
  };
  const columns: Column<Account>[] = [
    {
      title: t("Username"),
      kind: "lead",
      cell: (account) => (
        <>
          <strong>{accountName(account.id, account.username)}</strong> {account.id === boot.account && <Badge>{t("You")}</Badge>}
          {bansOf(account).length > 0 && <Badge tone="danger">{t("Banned")}</Badge>}
        </>
      ),
    },
    { title: "ID", cell: (account) => account.id },
    { title: t("Role"), cell: (account) => accountRoles[account.role] },
    { title: t("Created"), cell: (account) => <Ago at={account.created_at} /> },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (account) => <Controls account={account} bans={bansOf(account)} open={open} onChange={changed} />,
    },
  ];
  const create = <button onClick={() => open((close) => <AccountForm onSaved={made} onClose={close} />)}>{t("New account")}</button>;
  return (
    <>
      <Card title={t("Accounts")} actions={create}>
        <Search label={t("Exact username or ID")} />
        <Await of={accounts} empty={<Empty icon={SearchX} title={t("There is no such account")} />}>
          {(rows) => <Table rows={rows} columns={columns} keyOf={(account) => account.id} />}
        </Await>
      </Card>
      <Invitations />
      {dialog}
    </>
  );
}

function Controls({ account, bans, open, onChange }: { account: Account; bans: Schema<"Verdict">[]; open: Open; onChange: () => void }) {
  const { id, username } = account;
  const name = accountName(id, username);
  const signOut = async () => {
    await sure(api.DELETE("/accounts/{id}/sessions", { params: { path: { id } } }));
    if (id === boot.account) location.assign(href("sign-in"));
    else toast(t("{name} is signed out.", { name }));
  };
  const askToSignOut = () =>
    open((close) => (
      <Confirm title={t("Sign {name} out?", { name })} action={t("Sign out everywhere")} onConfirm={signOut} onClose={close}>
        <p>{t("The account is signed out of every browser, and its password links stop working. Its API keys go on working.")}</p>
      </Confirm>
    ));
  const liftBan = async () => {
    for (const ban of bans) await undoVerdict(ban.id);
    onChange();
    toast(t("The ban is lifted."));
  };
  const askToBan = () =>
    open((close) => <BanDialog name={name} ban={{ verdict: "ban_account", account: id }} onChange={onChange} onClose={close} />);
  return (
    <RowMenu name={name}>
      <button onClick={() => open((close) => <AccountForm account={account} onSaved={onChange} onClose={close} />)}>
        {t("Edit the username or role")}
      </button>
      <a href={href("admin/spaces", { account: id })}>{t("Spaces")}</a>
      <a href={href("admin/quotas", { of: "account", q: id })}>{t("Quotas")}</a>
      <a href={href("admin/audit", { actor: id })}>{t("Audit log")}</a>
      <hr />
      {account.role !== "visitor" && (
        <button onClick={() => open((close) => <ResetDialog account={account} onClose={close} />)}>{t("Make a password link")}</button>
      )}
      <button onClick={askToSignOut}>{t("Sign out everywhere")}</button>
      {id !== firstAdministrator && id !== boot.account && (
        <>
          <hr />
          {bans.length > 0 ? (
            <Button onPress={liftBan}>{t("Lift the ban")}</Button>
          ) : (
            <button class="danger" onClick={askToBan}>
              {t("Ban the account")}
            </button>
          )}
          <Button class="danger" onPress={() => askToDeleteAccount(open, id, username, onChange)}>
            {t("Delete the account")}
          </Button>
        </>
      )}
    </RowMenu>
  );
}
