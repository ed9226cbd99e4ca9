import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { invalid } from "../api/refusal";
import { t } from "../language";
import { refreshSpaces, useHere } from "../shell/space";
import { Field, Form, Submit, TextArea } from "../ui/form";
import { Card, Heading } from "../ui/layout";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";
import { AvatarChoice, useAvatar } from "./Avatar";
import { ChosenLinks } from "./ChosenLinks";
import { type Page, maxLabel, useDraft } from "./draft";
import { Preview } from "./Preview";
import { Publishing } from "./Publishing";

export function ProfilePage() {
  const { id, space } = useHere();
  const page = useLoad(
    (signal) => sure(api.GET("/spaces/{id}/page", { params: { path: { id } }, signal })),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- Publishing, or losing the handle, changes what the answer says.
    [id, space.public, space.handle],
  );
  return (
    <>
      <Heading title={t("Public page")} text={t("One address for the links that you want everyone to find.")} />
      <Await of={page}>{(saved) => <Editor key={id} page={saved} onSaved={(next) => page.update(() => next)} />}</Await>
    </>
  );
}

function Editor({ page, onSaved }: { page: Page; onSaved: (page: Page) => void }) {
  const { id, space, canManage, reload } = useHere();
  const { draft, changes, changed, edit, forget } = useDraft(space, page);
  const avatar = useAvatar(id, page.avatar);
  const save = async () => {
    const params = { path: { id } };
    const { links, ...texts } = changes;
    const tooLong = draft.links.findIndex(({ label }) => [...label].length > maxLabel);
    if (tooLong >= 0) throw invalid(`links.${tooLong}`, t("A label can have up to {count} characters.", { count: maxLabel }));
    if (Object.keys(texts).length > 0) {
      await sure(api.PATCH("/spaces/{id}", { params, body: texts }));
      reload();
      refreshSpaces();
    }
    if (links) {
      onSaved(await sure(api.PUT("/spaces/{id}/page/links", { params, body: { links: links.map(({ id, label }) => ({ id, label })) } })));
      forget({ links });
    }
    if (changed) toast(t("The page is saved."));
  };
  return (
    <div class="profile-editor">
      <div class="stack">
        <Publishing page={page} unsaved={changed} />
        <Form onSubmit={save}>
          <Card
            title={t("Introduction")}
            text={canManage ? t("The name and the description are those of the space.") : t("Only owners change this part.")}
          >
            <AvatarChoice page={page} picture={avatar} name={draft.name} onSaved={onSaved} />
            <Field
              label={t("Name")}
              name="name"
              value={draft.name}
              onValue={(name) => edit({ name })}
              disabled={!canManage}
              autocomplete="off"
            />
            <TextArea
              label={t("Description")}
              name="description"
              value={draft.description}
              onValue={(description) => edit({ description })}
              disabled={!canManage}
            />
          </Card>
          <ChosenLinks links={draft.links} onChange={(links) => edit({ links })} />
          {changed && (
            <div class="profile-unsaved row wrap">
              <span class="grow">{t("Not saved yet")}</span>
              <button type="button" onClick={() => forget(changes)}>
                {t("Discard")}
              </button>
              <Submit>{t("Save")}</Submit>
            </div>
          )}
        </Form>
      </div>
      <Preview draft={draft} picture={avatar} />
    </div>
  );
}
