import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { firstAdministrator } from "../settings/names";
import { Facts, HandOver } from "../settings/parts";
import { href } from "../shell/router";
import { accountName } from "../shell/space";
import { Dialog } from "../ui/dialog";
import { Actions, Checkbox, Field, Form, Select } from "../ui/form";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";

type Account = Schema<"Account">;

export const accountRoles: Record<string, string> = { member: t("Member"), administrator: t("Administrator"), visitor: t("External user") };

const powers: Record<string, string> = {
  member: t("Can sign in, hold keys and make spaces."),
  administrator: t("Can do anything, in any space."),
  visitor: t("Another program's user, who cannot sign in here. The API calls this role visitor."),
};

export function AccountForm({
  account,
  onSaved,
  onClose,
}: {
  account?: Account;
  onSaved: (account: Account) => void;
  onClose: () => void;
}) {
  const [role, setRole] = useState(account?.role ?? "member");
  const save = async (value: (name: string) => string) => {
    const body = { username: value("username").trim() || null, role };
    const saved = account
      ? await sure(api.PATCH("/accounts/{id}", { params: { path: { id: account.id } }, body }))
      : await sure(api.POST("/accounts", { body }));
    // The app learns its own name and role only as it starts.
    if (saved.id === boot.account) return location.assign(role === "administrator" ? location.href : href(""));
    onClose();
    onSaved(saved);
  };
  return (
    <Dialog title={account ? accountName(account.id, account.username) : t("New account")} onClose={onClose}>
      <Form onSubmit={save}>
        <Field
          label={t("Username")}
          name="username"
          initial={account?.username}
          required={account ? Boolean(account.username) : role !== "visitor"}
          autofocus
          autocomplete="off"
          autocapitalize="none"
        />
        <Select
          label={t("Role")}
          name="role"
          value={role}
          onValue={setRole}
          options={accountRoles}
          hint={powers[role]}
          disabled={account?.id === firstAdministrator}
        />
        <Actions label={account ? t("Save") : t("Make the account")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

export function ResetDialog({ account: { id, username }, onClose }: { account: Account; onClose: () => void }) {
  const signIn = useLoad(() => sure(api.GET("/accounts/{id}/sign-in", { params: { path: { id } } })), [id]);
  const [link, setLink] = useState<Schema<"OneTimeLink">>();
  const title = t("A password link for {name}", { name: accountName(id, username) });
  const make = async (value: (name: string) => string) => {
    const body = { hand_over: !value("mail"), clear_two_step: Boolean(value("clear_two_step")) };
    const made = await sure(api.POST("/accounts/{id}/resets", { params: { path: { id } }, body }));
    if (!made.mailed) return setLink(made);
    onClose();
    toast(t("The link was mailed."));
  };
  if (link) return <HandOver title={title} link={link} onClose={onClose} />;
  return (
    <Dialog title={title} onClose={onClose}>
      <Await of={signIn}>
        {({ email, password, two_step, sessions }) => (
          <Form onSubmit={make}>
            <p>{t("With this link they choose a password. Until it is used, nothing changes.")}</p>
            <Facts
              facts={[
                [t("Password"), password ? t("Chosen") : t("Not chosen yet")],
                [t("Second step"), two_step ? t("In use") : t("Not in use")],
                [t("Signed-in browsers"), sessions],
              ]}
            />
            {email && boot.mail && (
              <Checkbox
                label={t("Mail it to {address}", { address: email })}
                name="mail"
                initial
                hint={t("After a break-in, hand it over yourself: the intruder may have changed the address.")}
              />
            )}
            {two_step && <Checkbox label={t("Also turn the second step off")} name="clear_two_step" />}
            <Actions label={t("Make the link")} onCancel={onClose} />
          </Form>
        )}
      </Await>
    </Dialog>
  );
}
