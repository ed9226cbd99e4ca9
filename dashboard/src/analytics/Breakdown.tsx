import { Lock } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { boot } from "../boot";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { Field } from "../ui/form";
import { formatCompact } from "../ui/format";
import { Badge } from "../ui/layout";
import { Await } from "../ui/states";
import { type Dimension, type Row, dimensionNames, formatShare, rowName } from "./dimensions";
import { FigureTable } from "./FigureTable";
import { type Ranking, useRanking, useSource } from "./source";
import { useView } from "./view";

const shown = 8;
const most = 1000;
const homeHost = new URL(boot.baseURL).host;

interface BreakdownProps {
  /** The parameter that holds the chosen tab. */
  id: string;
  title: string;
  tabs: [Dimension, ...Dimension[]];
  /** Stands beside the list, in a card of full width. */
  children?: ComponentChildren;
}

export function Breakdown({ id, title, tabs, children }: BreakdownProps) {
  const { query, withQuery } = useView();
  const dimension = tabs.find((tab) => tab === query[id]) ?? tabs[0];
  const ranking = useRanking(dimension, shown);
  const [expanded, setExpanded] = useState(false);
  return (
    <section class={children ? "card stats-card stats-wide" : "card stats-card"} aria-label={title}>
      <div class="stats-title">
        <h2>{title}</h2>
        <nav class="stats-tabs" aria-label={title}>
          {tabs.map((tab) => (
            <a key={tab} href={withQuery({ [id]: tab === tabs[0] ? undefined : tab })} aria-current={tab === dimension}>
              {dimensionNames[tab]}
            </a>
          ))}
        </nav>
      </div>
      <div class="stats-body">
        {children}
        <Await of={ranking}>{(data) => <Ranks ranking={data} onExpand={() => setExpanded(true)} />}</Await>
      </div>
      {expanded && <AllRows dimension={dimension} onClose={() => setExpanded(false)} />}
    </section>
  );
}

function Ranks({ ranking: { dimension, rows, clicks }, onExpand }: { ranking: Ranking; onExpand: () => void }) {
  if (rows.length === 0) return <p class="soft stats-none">{t("No clicks in this period")}</p>;
  const unplaced = (dimension === "region" || dimension === "city") && rows.every(({ key }) => !key);
  const top = Math.max(...rows.map((row) => row.clicks), 1);
  return (
    <>
      <ol class="plain-list stats-ranks">
        {rows.map((row) => (
          <li key={row.link_id ?? row.key} style={{ "--part": `${(100 * row.clicks) / top}%` }}>
            <RowLink dimension={dimension} row={row}>
              <span class="stats-count">{formatCompact(row.clicks)}</span> <small>{formatShare(row.clicks, clicks)}</small>
            </RowLink>
          </li>
        ))}
      </ol>
      {unplaced && <small>{t("Places within a country or region are known only if the server has a city database.")}</small>}
      <button class="ghost small stats-all" onClick={onExpand}>
        {t("Show all")}
      </button>
    </>
  );
}

function RowLink({
  dimension,
  row,
  onClick,
  children,
}: {
  dimension: Dimension;
  row: Row;
  onClick?: () => void;
  children?: ComponentChildren;
}) {
  const { withRow, chosen } = useView();
  const { oneLink } = useSource();
  const name = rowName(dimension, row);
  const fixed = dimension === "domain" ? !row.key || oneLink || chosen("link") : dimension === "link" && oneLink;
  return (
    <a
      class="stats-row"
      href={fixed ? undefined : withRow(dimension, row)}
      aria-current={chosen(dimension) === String(row.link_id ?? row.key)}
      onClick={onClick}
    >
      <span class={row.key ? "clip" : "clip soft"} title={name}>
        {row.key && row.domain && row.domain !== homeHost && <span class="soft">{row.domain}</span>}
        {name}
      </span>
      {row.deleted ? <Badge>{t("Deleted")}</Badge> : row.link_id && !row.key && <Lock role="img" aria-label={t("Its code is hidden")} />}{" "}
      {children}
    </a>
  );
}

function AllRows({ dimension, onClose }: { dimension: Dimension; onClose: () => void }) {
  const ranking = useRanking(dimension, most);
  const [search, setSearch] = useState("");
  const matches = (row: Row) => `${rowName(dimension, row)} ${row.key}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Dialog title={dimensionNames[dimension]} onClose={onClose}>
      <Field bare type="search" label={t("Search")} placeholder={t("Search")} value={search} onValue={setSearch} />
      <Await of={ranking}>
        {({ rows }) => (
          <>
            {rows.length === most && <small>{t("These are the {count} with the most clicks.", { count: most })}</small>}
            <FigureTable
              title={dimensionNames[dimension]}
              by={dimension}
              rows={rows.filter(matches)}
              name={(row) => <RowLink dimension={dimension} row={row} onClick={() => setTimeout(onClose)} />}
            />
          </>
        )}
      </Await>
    </Dialog>
  );
}
