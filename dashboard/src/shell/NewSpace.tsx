import { api, sure } from "../api/client";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { href, navigate } from "./router";
import { refreshSpaces } from "./space";

export function NewSpace({ onClose }: { onClose: () => void }) {
  const create = async (value: (name: string) => string) => {
    const space = await sure(api.POST("/spaces", { body: { handle: value("handle").trim(), name: value("name") } }));
    refreshSpaces();
    onClose();
    navigate(href(`spaces/${space.id}/links`));
  };
  return (
    <Dialog title={t("New space")} onClose={onClose}>
      <Form onSubmit={create}>
        <Field label={t("Name")} name="name" autofocus />
        <Field
          label={t("Handle")}
          name="handle"
          required
          autocapitalize="none"
          hint={t("A short, unique name. Its public page would be at /@handle.")}
        />
        <Actions label={t("Make the space")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
