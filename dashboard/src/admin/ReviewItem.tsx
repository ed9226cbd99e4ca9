import { Ban, Check, CornerDownRight, TriangleAlert } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { boot } from "../boot";
import { plural, t } from "../language";
import { useDialog } from "../settings/hooks";
import { firstAdministrator, spaceLabel } from "../settings/names";
import { Facts, RowMenu } from "../settings/parts";
import { href } from "../shell/router";
import { accountName } from "../shell/space";
import { Button, CopyButton } from "../ui/button";
import { Field } from "../ui/form";
import { Ago } from "../ui/format";
import { Badge, Notice } from "../ui/layout";
import { BanDialog, undoVerdict } from "./bans";
import { causeNames, reasonNames, verdictNames } from "./verdictTerms";

type Item = Schema<"ReviewItem">;

interface ItemProps {
  item: Item;
  onItem: (item: Item) => void;
  /** The ban of a space or an account decides other items too. */
  onBan: () => void;
}

const stopped: Record<string, string> = {
  banned: t("Banned"),
  held: t("Held for approval"),
  blocked: t("Blocked"),
  deleted: t("Deleted"),
  paused: t("Paused"),
  expired: t("Expired"),
};

export function ReviewItem(props: ItemProps) {
  const { item } = props;
  const { space, creator, outside } = item;
  const banned = <Badge tone="danger">{t("Banned")}</Badge>;
  return (
    <article class="card" aria-label={item.short_url}>
      <div class="stack tight">
        <div class="row wrap">
          <h3 class="review-link">{item.short_url}</h3>
          {item.status === "open" &&
            item.causes?.map((cause) => (
              <Badge key={cause} tone="warning">
                {causeNames[cause] ?? cause}
              </Badge>
            ))}
          {Object.entries(item.reasons ?? {}).map(([reason, count]) => (
            <Badge key={reason} tone="danger">{`${reasonNames[reason] ?? reason} × ${count}`}</Badge>
          ))}
        </div>
        {item.title && <p class="soft">{item.title}</p>}
        {item.destinations?.map((destination) => (
          <Destination key={destination.field} {...destination} />
        ))}
        {item.forward_path && <small>{t("Visitors can add any path to the destination.")}</small>}
      </div>
      <Facts
        facts={[
          [
            t("Link now"),
            stopped[item.link_status] ??
              (item.warned ? t("Behind a warning") : item.link_status === "active" ? t("Active") : t("Not opening")),
          ],
          [
            t("Space"),
            <>
              <a href={href("admin/spaces", { q: space.id })}>{spaceLabel(space.id, space.handle)}</a> {space.banned && banned}
            </>,
          ],
          [
            t("Creator"),
            creator ? (
              <>
                <a href={href("admin/accounts", { q: creator.id })}>{accountName(creator.id, creator.username)}</a>{" "}
                {creator.banned && banned}
              </>
            ) : (
              t("Anonymous")
            ),
          ],
          [t("Created"), <Ago at={item.created_at} />],
          [t("Queued"), item.opened_at ? <Ago at={item.opened_at} /> : "–"],
        ]}
      />
      <Reports item={item} />
      {outside && (
        <Notice tone={outside.error ? "warning" : "accent"}>
          {t("The outside service: {opinion}", {
            opinion: outside.error || [verdictNames[outside.verdict] ?? t("Undecided"), outside.note].filter(Boolean).join(" · "),
          })}
        </Notice>
      )}
      <hr />
      <Judgement {...props} />
    </article>
  );
}

/** The host is what matters, and what a deceptive URL hides. */
function Destination({ field, url }: Schema<"ReviewDestination">) {
  const host = URL.canParse(url) ? new URL(url).host : "";
  return (
    <div class="review-destination">
      <CornerDownRight class="soft" />
      <div class="grow">
        {host && <strong>{host}</strong>} {field !== "url" && <Badge>{field}</Badge>}
        <code class="second-line">{url}</code>
      </div>
      <CopyButton text={url} label={t("Copy the destination")} />
    </div>
  );
}

function Reports({ item }: { item: Item }) {
  const reports = item.reports ?? [];
  if (reports.length === 0) return null;
  return (
    <details open={reports.length <= 3}>
      <summary>{plural(item.report_count, "{count} report", "{count} reports")}</summary>
      <ul class="plain-list review-reports">
        {reports.map(({ at, reason, note, url }, i) => (
          <li key={i}>
            <small class="second-line">
              {reasonNames[reason] ?? reason} · <Ago at={at} />
            </small>
            {note}
            {!item.destinations?.some((now) => now.url === url) && <small class="second-line">{t("It then led to {url}", { url })}</small>}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** A judged item stays in its place, so that a second click cannot land on the next one. */
function Judgement({ item, onItem, onBan }: ItemProps) {
  const { link, space, creator } = item;
  const [note, setNote] = useState("");
  const [given, setGiven] = useState<Schema<"Verdict">>();
  const [dialog, open] = useDialog();
  const outcome = useRef<HTMLElement>(null);
  useEffect(() => outcome.current?.focus(), [given]);
  const refresh = async () => onItem(await sure(api.GET("/review/items/{link}", { params: { path: { link } } })));
  // A refusal may mean that the destinations have changed, and the next try must be about the new ones.
  const give = (verdict: Schema<"NewVerdict">["verdict"]) =>
    sure(api.POST("/review/verdicts", { body: { verdict, link, note, seen: verdict === "ban_link" ? undefined : item.digest } }))
      .then(setGiven)
      .finally(refresh);
  const undo = async (id: number) => {
    await undoVerdict(id);
    await refresh();
    setGiven(undefined);
  };
  const askBan = (verdict: "ban_space" | "ban_account", name: string) =>
    open((close) => <BanDialog name={name} ban={{ verdict, link, note }} onChange={onBan} onClose={close} />);

  if (given) {
    return (
      <div key="given" class="row review-outcome">
        <Check />
        <strong ref={outcome} tabIndex={-1}>
          {verdictNames[given.verdict]}
        </strong>
        <Button class="small" onPress={() => undo(given.id)}>
          {t("Undo")}
        </Button>
      </div>
    );
  }
  const canBanCreator = creator && !creator.banned && ![firstAdministrator, boot.account].includes(creator.id);
  return (
    <div class="filter-row">
      <Field
        bare
        class="grow"
        label={t("Note for administrators")}
        placeholder={t("Note for administrators")}
        value={note}
        onValue={setNote}
      />
      <div class="row wrap">
        <Button onPress={() => give("allow")}>
          <Check /> {t("Allow")}
        </Button>
        <Button onPress={() => give("warn")}>
          <TriangleAlert /> {t("Warn visitors")}
        </Button>
        <Button class="danger" onPress={() => give("ban_link")}>
          <Ban /> {t("Ban the link")}
        </Button>
        <RowMenu name={item.short_url}>
          <a href={href("admin/verdicts", { link })}>{t("Past verdicts")}</a>
          <a href={href("admin/blocklists", { q: item.destinations?.[0]?.url })}>{t("Test against the blocklists")}</a>
          {!space.banned && (
            <button class="danger" onClick={() => askBan("ban_space", spaceLabel(space.id, space.handle))}>
              {t("Ban the space")}
            </button>
          )}
          {canBanCreator && (
            <button class="danger" onClick={() => askBan("ban_account", accountName(creator.id, creator.username))}>
              {t("Ban the account")}
            </button>
          )}
        </RowMenu>
      </div>
      {dialog}
    </div>
  );
}
