import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { Button } from "../ui/button";
import { Notice } from "../ui/layout";
import { type Conflict, dismiss, sentenceOf } from "./conflicts";
import { useWatch } from "./settling";

const shownAtOnce = 3;

async function read(space?: string) {
  if (!boot.region) return [];
  const queries = [{ account: boot.account }, ...(space ? [{ space }] : [])];
  const pages = await Promise.all(
    queries.map((query) => sure(api.GET("/conflicts", { params: { query: { ...query, limit: shownAtOnce + 1 } } }))),
  );
  // A conflict over owners is both the account's and a space's, and speaks of "this space".
  const here = pages.flatMap(({ items }) => items).filter((conflict) => !conflict.space || String(conflict.space) === space);
  return [...new Map(here.map((conflict) => [conflict.id, conflict])).values()];
}

/** Tells of what the signed-in account, and the space if there is one, have lost to another region. */
export function ConflictNotices({ space, canEdit }: { space?: string; canEdit?: boolean }) {
  const open = useLoad(() => read(space), [space]);
  useWatch(() => read(space).then((now) => open.update(() => now)), boot.region > 0, 10_000);
  const conflicts = open.data ?? [];
  const remove = async (conflict: Conflict) => {
    await dismiss(conflict);
    open.reload();
  };
  return (
    <>
      {conflicts.slice(0, shownAtOnce).map((conflict) => (
        <Notice key={conflict.id} tone="warning">
          <div class="row wrap">
            <p class="grow conflict-text">{sentenceOf(conflict)}</p>
            {(canEdit || conflict.account === boot.account) && (
              <Button class="small" onPress={() => remove(conflict)}>
                {t("Dismiss")}
              </Button>
            )}
          </div>
        </Notice>
      ))}
      {conflicts.length > shownAtOnce && <p class="soft">{t("More will show once these are dismissed.")}</p>}
    </>
  );
}
