import { CircleCheck, TriangleAlert } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { locale, plural, t } from "../language";
import { usePolling } from "../settings/hooks";
import { Facts } from "../settings/parts";
import { formatNumber } from "../ui/format";
import { Card } from "../ui/layout";
import { Await } from "../ui/states";
import { Feeds } from "./Feeds";

type Status = Schema<"Status">;

/** Less than this is an ordinary burst. */
const largeBacklog = 64 << 20;

function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })}\u00a0${["B", "KiB", "MiB", "GiB"][power]}`;
}

function troublesOf({ clicks }: Status, { feeds }: Schema<"BlocklistStatus">): string[] {
  return [
    clicks.error && t("Clicks cannot be stored: {cause}", { cause: clicks.error }),
    clicks.dropped > 0 &&
      plural(
        clicks.dropped,
        "{count} click was lost since the start, because the journal or the disk was full.",
        "{count} clicks were lost since the start, because the journal or the disk was full.",
      ),
    clicks.backlog_bytes > largeBacklog &&
      t("{size} of clicks wait to be stored, so statistics are behind.", { size: formatBytes(clicks.backlog_bytes) }),
    ...(feeds ?? []).map(({ name, error }) => error && t("The blocklist feed {name} is not up to date.", { name })),
  ].flatMap((trouble) => trouble || []);
}

export function Health() {
  const health = useLoad(() => sure(api.GET("/status")), []);
  const lists = useLoad(() => sure(api.GET("/blocklist/status")), []);
  usePolling(health.reload, 10, true);
  usePolling(lists.reload, 10, true);
  return (
    <Await of={health}>
      {(status) => (
        <>
          {lists.data && <Summary troubles={troublesOf(status, lists.data)} version={status.version} />}
          <Figures status={status} />
          <Feeds status={lists} onAccepted={lists.reload} />
        </>
      )}
    </Await>
  );
}

function Summary({ troubles, version }: { troubles: string[]; version: string }) {
  const well = troubles.length === 0;
  return (
    <section class={`card health-summary ${well ? "good" : "warning"}`}>
      {well ? <CircleCheck /> : <TriangleAlert />}
      <div class="stack tight grow">
        <h2>{well ? t("All is well") : t("Something needs your attention")}</h2>
        {troubles.map((trouble) => (
          <p key={trouble}>{trouble}</p>
        ))}
        <small>{t("Jaunt {version}. The figures are those of the node that answers, since its start.", { version })}</small>
      </div>
    </section>
  );
}

function Figures({ status: { clicks, cache, space_cache: spaces } }: { status: Status }) {
  const lookUps = cache.hits + cache.misses;
  const readiness = (warm: boolean) => (warm ? t("Ready") : t("Warming up"));
  return (
    <div class="stack health-figures">
      <Card title={t("Clicks")}>
        <Facts
          facts={[
            [t("Recorded"), formatNumber(clicks.recorded)],
            [t("Stored"), formatNumber(clicks.stored)],
            [t("Waiting"), formatBytes(clicks.backlog_bytes)],
            [t("Lost"), formatNumber(clicks.dropped)],
          ]}
        />
      </Card>
      <Card title={t("Link cache")}>
        <Facts
          facts={[
            [t("Status"), readiness(cache.warm)],
            [t("Memory"), `${formatBytes(cache.bytes)} / ${formatBytes(cache.budget_bytes)}`],
            [t("Database reads"), formatNumber(cache.store_reads)],
            [t("Hit rate"), lookUps ? (cache.hits / lookUps).toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 }) : "–"],
          ]}
        />
      </Card>
      <Card title={t("Space cache")}>
        <Facts
          facts={[
            [t("Status"), readiness(spaces.warm)],
            [t("Memory"), formatBytes(spaces.bytes)],
            [t("Database reads"), formatNumber(spaces.store_reads)],
          ]}
        />
      </Card>
    </div>
  );
}
