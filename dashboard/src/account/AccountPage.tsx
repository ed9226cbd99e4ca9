import { api, sure } from "../api/client";
import { boot } from "../boot";
import { t } from "../language";
import { ConflictNotices } from "../regions/ConflictNotices";
import { useDialog } from "../settings/hooks";
import { Keys } from "../settings/Keys";
import { askToDeleteAccount } from "../settings/loss";
import { firstAdministrator } from "../settings/names";
import { Usage } from "../settings/Usage";
import { href } from "../shell/router";
import { refreshSpaces } from "../shell/space";
import { Button } from "../ui/button";
import { Actions, Field, Form } from "../ui/form";
import { Card, Heading } from "../ui/layout";
import { toast } from "../ui/toast";

async function rename(value: (name: string) => string) {
  const body = { username: value("username").trim() };
  boot.username = (await sure(api.PATCH("/accounts/{id}", { params: { path: { id: boot.account } }, body }))).username;
  // This draws the header again.
  refreshSpaces();
  toast(t("Saved"));
}

export function AccountPage() {
  const [dialog, open] = useDialog();
  const security = (
    <a class="button" href={href("security")}>
      {t("Manage sign-in")}
    </a>
  );
  const remove = (
    <Button class="danger" onPress={() => askToDeleteAccount(open, boot.account, boot.username, () => location.assign(href("sign-in")))}>
      {t("Delete the account")}
    </Button>
  );
  return (
    <div class="stack account-page">
      <Heading title={t("Your account")} text={t("Account {id}", { id: String(boot.account) })} />
      <ConflictNotices />
      <Form class="card" onSubmit={rename}>
        <Field
          label={t("Username")}
          name="username"
          initial={boot.username}
          required
          autocapitalize="none"
          autocomplete="username"
          hint={t("You sign in with it, and the members of your spaces see it.")}
        />
        <Actions label={t("Save")} />
      </Form>
      <Card
        title={t("Sign-in and security")}
        text={t("Your password, email address, second step and signed-in browsers.")}
        actions={security}
      />
      <Keys kind="account" />
      <Usage holder="account" id={boot.account} />
      {boot.account !== firstAdministrator && (
        <Card danger title={t("Delete")} text={t("Erase your account, with the spaces that have no other owner.")} actions={remove} />
      )}
      {dialog}
    </div>
  );
}
