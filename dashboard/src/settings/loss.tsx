import { type Schema, api, sure } from "../api/client";
import { plural, t } from "../language";
import { Confirm } from "../ui/dialog";
import { formatNumber } from "../ui/format";
import type { Open } from "./hooks";
import { Facts } from "./parts";

function Counts({ loss }: { loss: Schema<"SpaceLoss"> }) {
  return (
    <Facts
      facts={[
        [t("Links"), formatNumber(loss.links)],
        [t("Clicks"), formatNumber(loss.clicks)],
        [t("Domains"), formatNumber(loss.domains)],
        [t("Members"), formatNumber(loss.members)],
      ]}
    />
  );
}

export function SpaceLoss({ loss }: { loss: Schema<"SpaceLoss"> }) {
  return (
    <>
      <div class="loss-box">
        <Counts loss={loss} />
      </div>
      <ul class="consequences">
        <li>{t("Its links stop working, printed ones too. Nobody can ever use their codes again.")}</li>
        <li>{t("Its members lose access to it and its statistics, and its keys and webhooks stop.")}</li>
        <li>{t("Its handle and its domains become free for others.")}</li>
      </ul>
    </>
  );
}

/** Shows what would go with an account, and then deletes it. */
export async function askToDeleteAccount(open: Open, id: number, username: string, onDeleted: () => void) {
  const params = { path: { id } };
  const loss = await sure(api.GET("/accounts/{id}/deletion", { params }));
  const name = username || String(id);
  const remove = () => sure(api.DELETE("/accounts/{id}", { params })).then(onDeleted);
  open((close) => (
    <Confirm title={t("Delete the account {name}?", { name })} action={t("Delete for good")} word={name} onConfirm={remove} onClose={close}>
      <p>{t("The account is erased. This cannot be undone.")}</p>
      <ul class="consequences">
        {loss.keys > 0 && <li>{plural(loss.keys, "Its API key stops working.", "Its {count} API keys stop working.")}</li>}
        {loss.identities > 0 && (
          <li>{plural(loss.identities, "Its connected login is removed.", "Its {count} connected logins are removed.")}</li>
        )}
        <li>{t("Links that it made in spaces with another owner stay.")}</li>
        {loss.space_count > 0 && (
          <li>
            {plural(
              loss.space_count,
              "It is the last owner of this space, which is erased too. The links there stop working, printed ones too.",
              "It is the last owner of {count} spaces, which are erased too. The links there stop working, printed ones too.",
            )}
          </li>
        )}
      </ul>
      {loss.spaces?.map((space) => (
        <div key={space.id} class="loss-box stack tight">
          <strong>{space.handle}</strong>
          <Counts loss={space} />
        </div>
      ))}
    </Confirm>
  ));
}
