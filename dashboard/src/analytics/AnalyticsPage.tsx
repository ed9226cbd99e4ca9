import { Download, Share2 } from "lucide-preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { type Schema, api, apiRoot, sure } from "../api/client";
import { useLoad } from "../api/load";
import { t } from "../language";
import { useHere } from "../shell/space";
import { timeZone } from "../ui/format";
import { Heading } from "../ui/layout";
import { Live } from "./Live";
import { reachesToday } from "./range";
import { useRounds } from "./refresh";
import { Report } from "./Report";
import { ShareDialog } from "./ShareDialog";
import { type Ask, SourceContext, inTurn } from "./source";
import { Chips, RangeMenu } from "./Toolbar";
import { useView } from "./view";

type KnownLink = Pick<Schema<"Link">, "id" | "code"> & Partial<Schema<"Link">>;

/** Links are read by code, which a link's clicks tell. One without any is most likely new. */
async function findLink(space: string, id: number, ask: Ask, signal: AbortSignal): Promise<KnownLink | undefined> {
  const [row] = (await inTurn(() => ask({ link_id: id, group_by: "link" }, signal))).rows;
  if (row?.deleted) return { id, code: row.key };
  if (row) return sure(api.GET("/links/{code}", { params: { path: { code: row.key }, query: { domain: row.domain } }, signal }));
  const { items } = await sure(api.GET("/links", { params: { query: { space, status: "all", limit: 1000 } }, signal }));
  return items?.find((link) => link.id === id);
}

export function AnalyticsPage() {
  const { id: space, canEdit } = useHere();
  const { filters, range } = useView();
  const [sharing, setSharing] = useState(false);
  const ask = useCallback<Ask>(
    (question, signal) => sure(api.GET("/stats", { params: { query: { ...question, space } }, signal })),
    [space],
  );

  const linkID = Number(filters.link_id) || 0;
  const found = useLoad(async (signal) => (linkID ? findLink(space, linkID, ask, signal) : undefined), [space, linkID, ask]).data;
  const link = found?.id === linkID ? found : undefined;

  // The figures are read again only after a click that they may lack.
  const [stale, setStale] = useState(false);
  const round = useRounds(3, stale && reachesToday(range));
  useEffect(() => setStale(false), [round]);

  const file = new URLSearchParams({ ...filters, space, tz: timeZone, from: range.from ?? "", to: range.to ?? "" });
  return (
    <SourceContext.Provider value={{ ask, round }}>
      <Heading title={t("Analytics")} text={link?.title}>
        <RangeMenu />
        <a
          class="button"
          href={`${apiRoot}/clicks/export?${file}`}
          download
          aria-label={t("Export these clicks as CSV")}
          title={t("Export these clicks as CSV")}
        >
          <Download /> <span class="wide-only">{t("Export")}</span>
        </a>
        {canEdit && (
          <button onClick={() => setSharing(true)}>
            <Share2 /> {t("Share")}
          </button>
        )}
      </Heading>
      <Chips code={link?.code} />
      <Report variants={link?.variants} />
      <Live onNews={() => setStale(true)} />
      {sharing && <ShareDialog code={link?.code} onClose={() => setSharing(false)} />}
    </SourceContext.Provider>
  );
}
