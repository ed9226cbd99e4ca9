import { type Schema, api, sure } from "../api/client";
import { useLoad, usePages } from "../api/load";
import { locale, t } from "../language";
import { usePolling } from "../settings/hooks";
import { href } from "../shell/router";
import { Button } from "../ui/button";
import { Ago, formatNumber } from "../ui/format";
import { Badge, Card, Notice } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { Table } from "../ui/table";
import { type Conflict, dismiss, sentenceOf } from "./conflicts";

type Region = Schema<"Region">;

const seconds = new Intl.NumberFormat(locale, { style: "unit", unit: "second", maximumFractionDigits: 1 });

const reasons: Record<string, string> = {
  newer_version: t("It comes from a newer version. Upgrade this region."),
  wild_clock: t("Its clock is far ahead."),
  failed: t("It could not be stored."),
};

const regionName = (number: number) => t("Region {number}", { number });

export function Regions() {
  const regions = useLoad(() => sure(api.GET("/regions")), []);
  usePolling(regions.reload, 5, true);
  return (
    <Await of={regions}>
      {({ region: here, items, open_conflicts: open }) => {
        const parked = items.reduce((sum, region) => sum + region.parked, 0);
        return (
          <div class="stack">
            <Standings here={here} regions={items} />
            {parked > 0 && <Parked count={parked} />}
            <Conflicts count={open} onDismissed={regions.reload} />
          </div>
        );
      }}
    </Await>
  );
}

function Standings({ here, regions }: { here: number | null; regions: Region[] }) {
  const state = (r: Region) => {
    if (r.retired_at) return <Badge>{t("Retired")}</Badge>;
    if (r.region === here) return <Badge tone="accent">{t("This region")}</Badge>;
    return r.up ? <Badge tone="good">{t("In step")}</Badge> : <Badge tone="danger">{t("Behind")}</Badge>;
  };
  return (
    <Card
      title={t("Regions")}
      text={t("Lag is how old a region's news is here; up to 2 seconds is normal. Backlog counts the records that it has yet to confirm.")}
    >
      <Table
        rows={regions}
        keyOf={(r) => r.region}
        columns={[
          { title: t("Server region"), kind: "lead", cell: (r) => regionName(r.region) },
          { title: t("Status"), cell: state },
          { title: t("Lag"), kind: "number", cell: (r) => (r.lag_seconds === null ? "–" : seconds.format(r.lag_seconds)) },
          { title: t("Backlog"), kind: "number", cell: (r) => (r.lag_seconds === null ? "–" : formatNumber(r.backlog)) },
          { title: t("Parked"), kind: "number", cell: (r) => formatNumber(r.parked) },
        ]}
      />
      {regions
        .filter((r) => r.error)
        .map((r) => (
          <Notice key={r.region} tone="danger">
            {regionName(r.region)}: {r.error}
          </Notice>
        ))}
    </Card>
  );
}

function Parked({ count }: { count: number }) {
  // eslint-disable-next-line react-hooks/exhaustive-deps -- Another count means another list.
  const parked = usePages((cursor) => sure(api.GET("/regions/parked", { params: { query: { cursor, limit: 20 } } })), [count]);
  return (
    <Card title={t("Parked messages")} text={t("They are kept, and applied as soon as they can be.")}>
      <Await of={parked}>
        {(messages) => (
          <Table
            rows={messages}
            keyOf={(m) => m.id}
            columns={[
              { title: t("Server region"), cell: (m) => regionName(m.region) },
              { title: t("Cause"), kind: "lead", cell: (m) => `${reasons[m.reason] ?? m.reason} (${m.detail})` },
              { title: t("When"), cell: (m) => <Ago at={m.parked_at} /> },
            ]}
          />
        )}
      </Await>
    </Card>
  );
}

function Conflicts({ count, onDismissed }: { count: number; onDismissed: () => void }) {
  // eslint-disable-next-line react-hooks/exhaustive-deps -- Another count means another list.
  const conflicts = usePages((cursor) => sure(api.GET("/conflicts", { params: { query: { cursor, limit: 20 } } })), [count]);
  const owner = ({ space, account }: Conflict) => {
    if (space) return <a href={href(`spaces/${space}/links`)}>{t("Space {id}", { id: String(space) })}</a>;
    return account ? t("Account {id}", { id: String(account) }) : "–";
  };
  const control = (conflict: Conflict) => (
    <Button class="small" onPress={() => dismiss(conflict).then(onDismissed)}>
      {t("Dismiss")}
    </Button>
  );
  return (
    <Card title={t("Open conflicts: {count}", { count })} text={t("Dismissing one also takes it from its owner's pages.")}>
      <Await of={conflicts} empty={<Empty title={t("No open conflicts")} />}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={(c) => c.id}
            columns={[
              { title: t("Conflict"), kind: "lead", cell: (c) => <span class="conflict-text">{sentenceOf(c)}</span> },
              { title: t("Owner"), cell: owner },
              { title: t("When"), cell: (c) => <Ago at={c.created_at} /> },
              { title: t("Dismiss"), kind: "controls", cell: control },
            ]}
          />
        )}
      </Await>
    </Card>
  );
}
