import { ExternalLink } from "lucide-preact";
import { api, sure } from "../api/client";
import { t } from "../language";
import { ProvisionalNotice } from "../regions/Provisional";
import { useHere } from "../shell/space";
import { Button, Copyable } from "../ui/button";
import { Card, Notice } from "../ui/layout";
import { toast } from "../ui/toast";
import type { Page } from "./draft";

const obstacles: Record<string, string> = {
  secret_handle: t(
    "This space’s handle is an email address or a phone number, which is never shown. Give it another handle to publish a page.",
  ),
  space_banned: t("Nobody sees the page while the space is banned."),
  owner_banned: t("Nobody sees the page while one of the space’s owners is banned."),
};

export function Publishing({ page, unsaved }: { page: Page; unsaved: boolean }) {
  const { id, space, canManage, reload } = useHere();
  const obstacle = obstacles[page.hidden ?? ""];
  const live = space.public && !obstacle;
  const toggle = async () => {
    if (unsaved && !space.public) return toast(t("Save or discard your changes first."));
    await sure(api.PATCH("/spaces/{id}", { params: { path: { id } }, body: { public: !space.public } }));
    reload();
    toast(space.public ? t("The page is no longer published.") : t("The page is published."));
  };
  return (
    <Card
      title={live ? t("Published") : t("Not published")}
      text={live ? t("Anyone can open this address.") : t("Visitors cannot open the page.")}
      actions={
        <>
          {live && (
            <a class="button" href={page.url} target="_blank">
              <ExternalLink /> {t("Open the page")}
            </a>
          )}
          {canManage && (space.public || !obstacle) && (
            <Button class={space.public ? undefined : "primary"} onPress={toggle}>
              {space.public ? t("Unpublish") : t("Publish")}
            </Button>
          )}
        </>
      }
    >
      {obstacle && <Notice tone="warning">{obstacle}</Notice>}
      {page.url && space.provisional && <ProvisionalNotice of="handle" />}
      {page.url && <Copyable text={decodeURI(page.url)} />}
    </Card>
  );
}
