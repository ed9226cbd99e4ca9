import { Rss } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import type { Loaded } from "../api/load";
import { t } from "../language";
import { useDialog } from "../settings/hooks";
import { Facts, StateBadge, type States } from "../settings/parts";
import { Confirm } from "../ui/dialog";
import { Ago, formatNumber } from "../ui/format";
import { Card, Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";

type Feed = Schema<"BlocklistFeed">;

const states: States = {
  held: ["warning", t("Held back")],
  failed: ["danger", t("Failed")],
  sound: ["good", t("Up to date")],
  unread: ["plain", t("Waiting")],
};

const stateOf = (feed: Feed) => (feed.held !== undefined ? "held" : feed.error ? "failed" : feed.tried_at ? "sound" : "unread");

export function Feeds({ status, onAccepted }: { status: Loaded<Schema<"BlocklistStatus">>; onAccepted: () => void }) {
  const [dialog, open] = useDialog();
  const askToAccept = ({ name, held = 0, entries }: Feed) => {
    const accept = () => sure(api.PUT("/blocklist/accepted", { body: { feed: name } })).then(onAccepted);
    open((close) => (
      <Confirm title={t("Accept the shorter list?")} action={t("Accept")} onConfirm={accept} onClose={close}>
        <p>
          {t(
            "The list in use has {old} entries, and the new one {new}. If it was cut short by mistake, what is missing is no longer blocked.",
            { old: entries, new: held },
          )}
        </p>
        <p class="soft">{t("With several nodes, this holds only for the one that answers.")}</p>
      </Confirm>
    ));
  };
  const row = (feed: Feed) => (
    <li key={feed.name} class="stack tight">
      <div class="row wrap">
        <h3>{feed.name}</h3>
        <StateBadge of={states} state={stateOf(feed)} />
      </div>
      <Facts
        facts={[
          [t("Entries"), formatNumber(feed.entries)],
          [t("Unreadable items"), formatNumber(feed.skipped)],
          [t("Last good reading"), feed.loaded_at ? <Ago at={feed.loaded_at} /> : "–"],
          [t("Last tried"), feed.tried_at ? <Ago at={feed.tried_at} /> : "–"],
        ]}
      />
      {feed.error && (
        <Notice tone="warning">
          {feed.held === undefined
            ? feed.error
            : t("The last reading has {count} entries and may have been cut short, so it is not used.", { count: feed.held })}
        </Notice>
      )}
      {feed.held !== undefined && (
        <div class="actions">
          <button onClick={() => askToAccept(feed)}>{t("Accept the shorter list")}</button>
        </div>
      )}
    </li>
  );
  return (
    <Card title={t("Feeds")} text={t("Lists that Jaunt reads from files or URLs. If a reading fails, the last good list stays in use.")}>
      <Await of={status}>
        {({ feeds }) =>
          feeds?.length ? (
            <ul class="divided-list">{feeds.map(row)}</ul>
          ) : (
            <Empty icon={Rss} title={t("No feeds")} text={t("Name them in the server's setting blocklist-feeds.")} />
          )
        }
      </Await>
      {dialog}
    </Card>
  );
}
