import { Download, ScrollText } from "lucide-preact";
import { type Schema, api, apiRoot, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useRoute, navigate } from "../shell/router";
import { Field, Select } from "../ui/form";
import { formatMoment, timeZone } from "../ui/format";
import { Card } from "../ui/layout";
import { Menu } from "../ui/menu";
import { Await, Empty } from "../ui/states";
import { sentenceOf } from "./auditSentences";
import { useAccounts, useSpaceNames } from "./names";

const spaceTopics = {
  "": t("Everything"),
  "link.*": t("Links"),
  "member.*": t("Members"),
  "invitation.*": t("Invitations"),
  "domain.*": t("Domains"),
  "key.*": t("API keys"),
  "webhook.*": t("Webhooks"),
  "space.*": t("Space"),
  "quota.*": t("Quotas"),
};
const serverTopics = {
  ...spaceTopics,
  "account.*": t("Accounts"),
  "session.*": t("Sign-ins"),
  "credentials.*": t("Sign-in and security"),
  "review.*": t("Review"),
  "blocklist.*": t("Blocklists"),
  "sequence.*": t("Sequences"),
};

/** Without a space it is the whole server's. */
export function AuditLog({ space }: { space?: string }) {
  const { query, withQuery } = useRoute();
  const { kind, actor, from, to } = query;
  const log = usePages(
    (cursor) =>
      sure(
        api.GET("/audit", {
          params: { query: { space, kind, actor: actor ? Number(actor) : undefined, from, to, tz: timeZone, limit: 50, cursor } },
        }),
      ),
    [space, kind, actor, from, to],
  );
  const accounts = useAccounts(space);
  const spaceName = useSpaceNames(!space);
  const filter = (name: string) => ({
    value: query[name] ?? "",
    onValue: (value: string) => navigate(withQuery({ [name]: value }), { replace: true }),
  });
  // Those who have left are in the log too.
  const actorIDs = new Set([0, Number(actor) || 0, ...accounts.ids, ...(log.data ?? []).map((entry) => entry.actor ?? 0)]);
  const actors: [string, string][] = [["", t("Anyone")], ...[...actorIDs].map((id): [string, string] => [String(id), accounts.nameOf(id)])];
  const download = (format: string, label: string) => {
    const given = Object.entries({ format, space, kind, actor, from, to, tz: timeZone }).flatMap(([name, value]) =>
      value ? [[name, value]] : [],
    );
    return (
      <a href={`${apiRoot}/audit/export?${new URLSearchParams(given)}`} download={`audit.${format}`}>
        {label}
      </a>
    );
  };
  const exports = (
    <Menu
      button={
        <>
          <Download /> {t("Export")}
        </>
      }
    >
      {download("csv", "CSV")}
      {download("jsonl", "JSON Lines")}
    </Menu>
  );
  const details = (entry: Schema<"AuditEntry">) =>
    [!space && entry.space && spaceName(entry.space), entry.fields?.join(", ")].filter(Boolean).join(" · ");
  return (
    <Card title={t("Audit log")} text={t("Who changed what, and when.")} actions={exports}>
      <div class="filter-row">
        <Select label={t("What")} options={space ? spaceTopics : serverTopics} {...filter("kind")} />
        <Select label={t("Who")} options={actors} {...filter("actor")} />
        <Field label={t("First day")} type="date" {...filter("from")} />
        <Field label={t("Last day")} type="date" {...filter("to")} />
      </div>
      <Await of={log} empty={<Empty icon={ScrollText} title={t("No entries match")} />}>
        {(entries) => (
          <ol class="plain-list">
            {entries.map((entry) => (
              <li key={entry.id} class="audit-entry">
                <p>
                  {sentenceOf(entry, accounts.nameOf)} <small>{details(entry)}</small>
                </p>
                <time dateTime={entry.at}>{formatMoment(entry.at)}</time>
              </li>
            ))}
          </ol>
        )}
      </Await>
    </Card>
  );
}
