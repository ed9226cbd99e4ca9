import { ArrowDownRight, ArrowUpRight, ChartLine, Table2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../language";
import { navigate } from "../shell/router";
import { Dialog } from "../ui/dialog";
import { Select } from "../ui/form";
import { formatDate, formatNumber, timeZone } from "../ui/format";
import { Notice } from "../ui/layout";
import { Empty } from "../ui/states";
import { Chart } from "./Chart";
import { formatShare } from "./dimensions";
import { FigureTable } from "./FigureTable";
import { periodName, unitsFor } from "./range";
import { type Timeline, metrics } from "./timeline";
import { useView } from "./view";

const unitNames = { hour: t("By hour"), day: t("By day"), month: t("By month") };

export function Overview({ timeline }: { timeline: Timeline }) {
  const { query, withQuery, range } = useView();
  const [tabled, setTabled] = useState(false);
  const metric = Object.entries(metrics).find(([id]) => id === query.metric)?.[1] ?? metrics.clicks;
  const { baseline, previous, archived, unit, undated = 0 } = timeline;
  const units = unitsFor(range);
  return (
    <section class="card stats-overview" aria-label={t("Overview")}>
      <div class="stats-headline">
        {Object.entries(metrics).map(([id, one]) => (
          <a key={id} href={withQuery({ metric: one === metrics.clicks ? undefined : id })} aria-current={one === metric}>
            <Figure name={one.name} now={one.of(timeline)} before={baseline && one.of(baseline)} format={one.format} />
          </a>
        ))}
        <div title={t("Visits by programs. They count in no other figure.")}>
          <Figure name={t("Bots")} now={timeline.bots} before={baseline?.bots} format={formatNumber} neutral />
        </div>
      </div>
      {archived && !archived.complete && (
        <Notice>
          {t("Clicks before {date} are archived, so only their daily totals are known.", { date: formatDate(archived.before) })}
        </Notice>
      )}
      {undated > 0 && (
        <small>
          {t("Imported without a date: {count} of these clicks. They count only for all time, and are not in the chart.", {
            count: formatNumber(undated),
          })}
        </small>
      )}
      {timeline.clicks === undated && !previous?.clicks ? (
        undated === 0 && <Nothing />
      ) : (
        <>
          <Chart timeline={timeline} metric={metric} />
          <div class="row wrap stats-legend">
            <small class="row">
              <i class="stats-key" /> {metric.name}
            </small>
            {previous && (
              <small class="row">
                <i class="stats-key earlier" /> {t("Previous period")}
              </small>
            )}
            <small class="grow wide-only">{timeZone.replaceAll("_", " ")}</small>
            <div class="row stats-tools">
              {units.length > 1 && (
                <Select
                  bare
                  label={t("Interval")}
                  value={unit}
                  options={Object.fromEntries(units.map((one) => [one, unitNames[one]]))}
                  onValue={(by) => navigate(withQuery({ by }))}
                />
              )}
              <button
                class="ghost icon small"
                aria-label={t("Show as a table")}
                title={t("Show as a table")}
                onClick={() => setTabled(true)}
              >
                <Table2 />
              </button>
            </div>
          </div>
        </>
      )}
      {tabled && (
        <Dialog title={range.label} onClose={() => setTabled(false)}>
          <FigureTable
            title={t("Period")}
            by={unit}
            rows={timeline.rows.slice(0, timeline.begun)}
            name={({ key }) => periodName(key, unit)}
          />
        </Dialog>
      )}
    </section>
  );
}

interface FigureProps {
  name: string;
  now: number;
  before?: number;
  format: (n: number) => string;
  /** More is neither better nor worse. */
  neutral?: boolean;
}

function Figure({ name, now, before, format, neutral }: FigureProps) {
  const rose = now > (before ?? 0);
  return (
    <>
      <span class="soft">{name}</span>
      <span class="stats-figure">
        <strong>{format(now)}</strong>{" "}
        {before && now !== before ? (
          <span class={`stats-change ${neutral ? "plain" : rose ? "good" : "danger"}`}>
            {rose ? <ArrowUpRight /> : <ArrowDownRight />}
            <span class="unseen">{rose ? t("Up") : t("Down")} </span>
            {formatShare(Math.abs(now - before), before)}
          </span>
        ) : null}
      </span>
      {before !== undefined && (
        <small title={t("In the previous period, up to the same point")}>{t("{value} before", { value: format(before) })}</small>
      )}
    </>
  );
}

function Nothing() {
  const { filters, range, withoutFilters, withRange } = useView();
  const narrowed = Object.keys(filters).some((name) => name !== "link_id" && name !== "tag");
  if (narrowed) {
    return (
      <Empty icon={ChartLine} title={t("No clicks match these filters")}>
        <a class="button" href={withoutFilters}>
          {t("Show all clicks")}
        </a>
      </Empty>
    );
  }
  return (
    <Empty
      icon={ChartLine}
      title={range.from ? t("No clicks in this period") : t("No clicks yet")}
      text={t("They appear here once people open a short link.")}
    >
      {range.from && (
        <a class="button" href={withRange("all")}>
          {t("Show all time")}
        </a>
      )}
    </Empty>
  );
}
