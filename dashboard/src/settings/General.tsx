import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { ProvisionalNotice } from "../regions/Provisional";
import { href, navigate } from "../shell/router";
import { refreshSpaces, useHere } from "../shell/space";
import { Button } from "../ui/button";
import { Confirm } from "../ui/dialog";
import { Actions, Field, Form, TextArea } from "../ui/form";
import { Card } from "../ui/layout";
import { toast } from "../ui/toast";
import { useDialog } from "./hooks";
import { SpaceLoss } from "./loss";
import { allPages } from "./names";

export function General() {
  const { id, space, canManage } = useHere();
  // An administrator can be in a space without being its member.
  const member = useLoad(async () => {
    if (!boot.admin) return true;
    const own = await allPages((cursor) => sure(api.GET("/spaces", { params: { query: { account: boot.account, limit: 1000, cursor } } })));
    return own.some((one) => String(one.id) === id);
  }, [id]);
  return (
    <>
      <Identity />
      {member.data && <Leave />}
      {canManage && <Delete handle={space.handle} />}
    </>
  );
}

function Identity() {
  const { id, space, canManage, reload } = useHere();
  const save = async (value: (name: string) => string) => {
    const typed = value("handle").trim();
    const handle = typed === space.handle ? {} : { handle: typed, handle_type: space.handle_type };
    const changed = (part: "name" | "description") => (value(part) === space[part] ? undefined : value(part));
    const body = { name: changed("name"), description: changed("description"), ...handle };
    await sure(api.PATCH("/spaces/{id}", { params: { path: { id } }, body }));
    reload();
    refreshSpaces();
    toast(t("Saved"));
  };
  const warning = t("A new handle moves the public page, and frees the old one for others. Short links do not change.");
  return (
    <Card title={t("General")} text={!canManage && t("Only the space's owners can change these.")}>
      <Form onSubmit={save}>
        <Field label={t("Name")} name="name" initial={space.name} disabled={!canManage} />
        <Field
          key={space.handle}
          label={t("Handle")}
          name="handle"
          initial={space.handle}
          disabled={!canManage}
          required
          autocapitalize="none"
          hint={canManage && warning}
        />
        {space.provisional && <ProvisionalNotice of="handle" />}
        <TextArea label={t("Description")} name="description" initial={space.description} disabled={!canManage} />
        {canManage && <Actions label={t("Save")} />}
      </Form>
    </Card>
  );
}

function goHome(message: string) {
  refreshSpaces();
  navigate(href(""));
  toast(message);
}

const previewDeletion = (id: string) => sure(api.GET("/spaces/{id}/deletion", { params: { path: { id } } }));

function Leave() {
  const { id } = useHere();
  const [dialog, open] = useDialog();
  const ask = async () => {
    // The other owners may have left since the page was loaded.
    const { owners, handle } = await sure(api.GET("/spaces/{id}", { params: { path: { id } } }));
    const last = owners?.length === 1 && owners[0] === boot.account;
    const loss = last ? await previewDeletion(id) : undefined;
    const leave = async () => {
      const path = { id, account: String(boot.account) };
      await sure(api.DELETE("/spaces/{id}/members/{account}", { params: { path, query: { reclaim: last } } }));
      goHome(t("You have left {name}.", { name: handle }));
    };
    open((close) => (
      <Confirm
        title={t("Leave {name}?", { name: handle })}
        action={last ? t("Leave and close the space") : t("Leave the space")}
        word={last ? handle : undefined}
        onConfirm={leave}
        onClose={close}
      >
        {loss ? (
          <>
            <p>{t("You are its last owner, so the space closes for good. To keep it, make someone else an owner first.")}</p>
            <SpaceLoss loss={loss} />
          </>
        ) : (
          <p>{t("Your links stay. The keys that you made for this space stop working, and only an owner can bring you back.")}</p>
        )}
      </Confirm>
    ));
  };
  const actions = <Button onPress={ask}>{t("Leave the space")}</Button>;
  return (
    <>
      <Card title={t("Leave")} text={t("Give up your place in this space.")} actions={actions} />
      {dialog}
    </>
  );
}

function Delete({ handle }: { handle: string }) {
  const { id } = useHere();
  const [dialog, open] = useDialog();
  const remove = async () => {
    await sure(api.DELETE("/spaces/{id}", { params: { path: { id } } }));
    goHome(t("{name} is deleted.", { name: handle }));
  };
  const ask = async () => {
    const loss = await previewDeletion(id);
    open((close) => (
      <Confirm title={t("Delete {name}?", { name: handle })} action={t("Delete for good")} word={handle} onConfirm={remove} onClose={close}>
        <p>{t("The space and all its data are erased. This cannot be undone.")}</p>
        <SpaceLoss loss={loss} />
      </Confirm>
    ));
  };
  const actions = (
    <Button class="danger" onPress={ask}>
      {t("Delete the space")}
    </Button>
  );
  return (
    <>
      <Card danger title={t("Delete")} text={t("Erase this space with its links and statistics.")} actions={actions} />
      {dialog}
    </>
  );
}
