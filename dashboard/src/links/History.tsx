import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { locale, t } from "../language";
import { useActorNames, useHere } from "../shell/space";
import { Button } from "../ui/button";
import { formatMoment } from "../ui/format";
import { Badge } from "../ui/layout";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";
import { type Link, restoreLink } from "./link";

const fieldNames: Record<string, string> = {
  url: t("Destination"),
  code: t("Code"),
  title: t("Title"),
  description: t("Notes"),
  tags: t("Tags"),
  expires_at: t("Expires"),
  starts_at: t("Starts"),
  expired_url: t("Once it has ended, go to"),
  max_clicks: t("Click limit"),
  password: t("Password"),
  private: t("Private"),
  rules: t("Targeting rules"),
  variants: t("A/B test"),
  preview: t("Social preview"),
  source: t("Channel"),
  external_id: t("External ID"),
  forward_query: t("Forward the query"),
  forward_path: t("Forward the path"),
  redirect_status: t("Redirect"),
  cdn_seconds: t("Seconds in a CDN"),
  paused: t("Paused"),
  archived: t("Archived"),
};

const list = new Intl.ListFormat(locale, { style: "narrow" });

function summary({ revision, deleted, changed }: Schema<"Revision">): string {
  if (deleted) return t("Deleted");
  if (revision === 1) return t("First version");
  const names = (changed ?? []).flatMap((field) => fieldNames[field] ?? []);
  return names.length > 0 ? t("Changed: {fields}", { fields: list.format(names) }) : t("Restored");
}

export function History({ link, unsaved, onRestored }: { link: Link; unsaved: boolean; onRestored: (link: Link) => void }) {
  const { id, canEdit } = useHere();
  const nameOf = useActorNames(id);
  const revisions = usePages(
    (cursor) =>
      sure(api.GET("/links/{code}/history", { params: { path: { code: link.code }, query: { domain: link.domain, limit: 20, cursor } } })),
    [link],
  );
  const restore = async (revision: number) => {
    if (unsaved) return toast(t("Save or discard your changes first."));
    const restored = await restoreLink(link, revision);
    toast([t("The link is as it was then."), ...(restored.warnings ?? [])].join(" "));
    onRestored(restored);
  };
  return (
    <Await of={revisions}>
      {(all) => (
        <ol class="plain-list link-history">
          {all.map((revision, i) => (
            <li key={revision.revision} class="row">
              <div class="grow">
                <p>{summary(revision)}</p>
                <p class="clip soft">{revision.link.url}</p>
                <small>
                  {formatMoment(revision.created_at)}
                  {revision.actor !== null && ` · ${nameOf(revision.actor)}`}
                </small>
              </div>
              {i === 0 && <Badge>{t("Current")}</Badge>}
              {i > 0 && canEdit && !revision.deleted && (
                <Button class="small" onPress={() => restore(revision.revision)}>
                  {t("Restore")}
                </Button>
              )}
            </li>
          ))}
        </ol>
      )}
    </Await>
  );
}
