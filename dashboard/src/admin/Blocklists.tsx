import { Ban } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { useLoad, usePages } from "../api/load";
import { t } from "../language";
import { useDialog } from "../settings/hooks";
import { StateBadge, type States } from "../settings/parts";
import { useRoute } from "../shell/router";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form, Select } from "../ui/form";
import { Ago } from "../ui/format";
import { Card, Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import { Feeds } from "./Feeds";
import { Search } from "./search";

type Entry = Schema<"BlocklistEntry">;
type Action = Schema<"NewBlocklistEntry">["action"];
type Kind = "host" | "prefix" | "pattern";

const actions: States = { block: ["danger", t("Blocked")], allow: ["good", t("Allowed")] };
const kindNames = { host: t("Host"), prefix: t("Start of a URL"), pattern: t("Pattern") };
const kindHints = {
  host: t("Such as bad.example. It covers the subdomains too."),
  prefix: t("Such as https://forms.example/f/12. It holds on any scheme and port."),
  pattern: t("An RE2 expression, looked for anywhere in the URL."),
};

const kindOf = (entry: Pick<Entry, Kind>): Kind => (entry.host ? "host" : entry.prefix ? "prefix" : "pattern");
const valueOf = (entry: Pick<Entry, Kind>) => entry[kindOf(entry)] ?? "";

export function Blocklists() {
  const { q } = useRoute().query;
  const entries = usePages((cursor) => sure(api.GET("/blocklist", { params: { query: { limit: 100, cursor } } })), []);
  const status = useLoad(() => sure(api.GET("/blocklist/status")), []);
  const test = useLoad(async () => (q ? sure(api.GET("/blocklist/check", { params: { query: { url: q } } })) : undefined), [q]);
  const [dialog, open] = useDialog();
  const changed = () => [entries, status, test].forEach(({ reload }) => reload());
  const remove = async (entry: Entry) => {
    await sure(api.DELETE("/blocklist/{id}", { params: { path: { id: entry.id } } }));
    changed();
    const body = { [kindOf(entry)]: valueOf(entry), action: entry.action as Action, reason: entry.reason };
    toast(t("{name} is removed.", { name: valueOf(entry) }), { undo: () => sure(api.POST("/blocklist", { body })).then(changed) });
  };
  const columns: Column<Entry>[] = [
    {
      title: t("Entry"),
      kind: "lead",
      cell: (entry) => (
        <>
          <code>{valueOf(entry)}</code>
          <small class="second-line">{[kindNames[kindOf(entry)], entry.reason].filter(Boolean).join(" · ")}</small>
        </>
      ),
    },
    { title: t("Effect"), cell: (entry) => <StateBadge of={actions} state={entry.action} /> },
    { title: t("Created"), cell: (entry) => <Ago at={entry.created_at} /> },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (entry) => (
        <Button class="small" onPress={() => remove(entry)}>
          {t("Remove")}
        </Button>
      ),
    },
  ];
  const add = (
    <button class="primary" onClick={() => open((close) => <NewEntry onAdded={changed} onClose={close} />)}>
      {t("Add an entry")}
    </button>
  );
  return (
    <>
      <Card title={t("Test a destination")} text={t("Jaunt only compares it with the lists, and does not visit it.")}>
        <Search label={t("URL")} action={t("Test")} />
        <div role="status" class="blocklist-test">
          {test.failure ? <Notice tone="warning">{test.failure.message}</Notice> : test.data && <TestResult result={test.data} />}
        </div>
      </Card>
      <Card
        title={t("Entries")}
        text={t("A block stops existing links at once, and refuses new ones. Removing it brings them back.")}
        actions={add}
      >
        {status.data?.allow_only && <Notice tone="warning">{t("This server blocks every destination that no entry allows.")}</Notice>}
        <Await of={entries} empty={<Empty icon={Ban} title={t("No entries yet")} />}>
          {(rows) => <Table rows={rows} columns={columns} keyOf={(entry) => entry.id} />}
        </Await>
      </Card>
      <Feeds status={status} onAccepted={changed} />
      {dialog}
    </>
  );
}

function TestResult({ result }: { result: Schema<"BlocklistVerdict"> }) {
  const explain = () => {
    if (result.by === "feed") return t("Blocked by the feed {name}.", { name: result.feed ?? "" });
    if (result.by === "allow_only") return t("Blocked, because no entry allows it.");
    if (result.by !== "entry") return t("Allowed. Nothing objects to it.");
    const name = valueOf(result);
    return result.blocked ? t("Blocked by the entry {name}.", { name }) : t("Allowed by the entry {name}.", { name });
  };
  return (
    <Notice tone={result.blocked ? "danger" : "good"}>
      <strong>{explain()}</strong> {result.reason}
      <code class="second-line">{result.url}</code>
    </Notice>
  );
}

function NewEntry({ onAdded, onClose }: { onAdded: () => void; onClose: () => void }) {
  const [kind, setKind] = useState<Kind>("host");
  const add = async (value: (name: string) => string) => {
    await sure(
      api.POST("/blocklist", { body: { [kind]: value(kind).trim(), action: value("action") as Action, reason: value("reason") } }),
    );
    onClose();
    onAdded();
  };
  return (
    <Dialog title={t("Add an entry")} onClose={onClose}>
      <Form onSubmit={add}>
        <div class="filter-row">
          <Select label={t("Effect")} name="action" options={{ block: t("Block"), allow: t("Allow") }} />
          <Select label={t("Type")} value={kind} onValue={(chosen) => setKind(chosen as Kind)} options={kindNames} />
        </div>
        <Field label={kindNames[kind]} name={kind} hint={kindHints[kind]} required autofocus autocapitalize="none" spellcheck={false} />
        <Field label={t("Note for administrators")} name="reason" />
        <Actions label={t("Add")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
