import { Pause, Play } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Schema, api, apiRoot, sure } from "../api/client";
import { locale, t } from "../language";
import { useHere } from "../shell/space";
import { formatMoment } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Loading } from "../ui/states";
import { linkName, valueName } from "./dimensions";
import { inTurn } from "./source";
import { useView } from "./view";

type Click = Schema<"Click">;

const shown = 8;
const drawEvery = 500;
const storedWithin = 2500;
const retryAfter = 10_000;
const clock = new Intl.DateTimeFormat(locale, { timeStyle: "medium" });

const keyOf = (click: Click) => `${click.clicked_at} ${click.link_id} ${click.visitor}`;
const newest = (clicks: Click[]) =>
  [...new Map(clicks.map((click) => [keyOf(click), click])).values()]
    .sort((a, b) => Date.parse(b.clicked_at) - Date.parse(a.clicked_at))
    .slice(0, shown);

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const follow = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", follow);
    return () => document.removeEventListener("visibilitychange", follow);
  }, []);
  return visible;
}

/** Over HTTP/1 a browser has six connections to a host, for all its tabs. So only a tab in sight keeps its stream. */
function useLatest(selection: string, paused: boolean) {
  const visible = useVisible();
  const [latest, setLatest] = useState<{ selection: string; clicks: Click[] }>();
  const [broken, setBroken] = useState(false);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    if (!visible) return;
    const run = new AbortController();
    const add = (more: Click[]) =>
      run.signal.aborted ||
      setLatest((before) => ({ selection, clicks: newest([...(before?.selection === selection ? before.clicks : []), ...more]) }));
    let retry: ReturnType<typeof setTimeout> | undefined;
    const stream = paused ? undefined : new EventSource(`${apiRoot}/clicks/live?${selection}`);
    const fail = () => {
      if (run.signal.aborted) return;
      stream?.close();
      setBroken(true);
      retry ??= setTimeout(() => setAttempt((n) => n + 1), retryAfter);
    };
    const catchUp = () => {
      setBroken(false);
      const query = { ...Object.fromEntries(new URLSearchParams(selection)), limit: shown };
      inTurn(() => sure(api.GET("/clicks", { params: { query }, signal: run.signal }))).then(({ items }) => add(items ?? []), fail);
    };
    let arrived: Click[] = [];
    const drawing = setInterval(() => arrived.length > 0 && add(arrived.splice(0)), drawEvery);
    stream?.addEventListener("click", (event: MessageEvent<string>) => (arrived = [...arrived.slice(1 - shown), JSON.parse(event.data)]));
    stream?.addEventListener("error", fail);
    // A click from just before the stream began is not in it, and may reach the list only a moment later.
    let recheck: ReturnType<typeof setTimeout> | undefined;
    stream?.addEventListener("open", () => {
      catchUp();
      recheck = setTimeout(catchUp, storedWithin);
    });
    if (!stream) catchUp();
    return () => {
      run.abort();
      stream?.close();
      clearInterval(drawing);
      clearTimeout(retry);
      clearTimeout(recheck);
    };
  }, [selection, paused, visible, attempt]);
  return { clicks: latest?.selection === selection ? latest.clicks : undefined, broken };
}

/** onNews hears of each click that is newer than the first list. */
export function Live({ onNews }: { onNews: () => void }) {
  const { id } = useHere();
  const { filters, withFilter } = useView();
  const [paused, setPaused] = useState(false);
  const selection = String(new URLSearchParams({ ...filters, space: id }));
  const { clicks, broken } = useLatest(selection, paused);
  const latest = clicks && (clicks[0]?.clicked_at ?? "none");
  const seen = useRef(latest);
  useEffect(() => {
    if (latest && seen.current && latest !== seen.current) onNews();
    seen.current = latest;
  }, [latest, onNews]);
  const today = new Date().toDateString();
  return (
    <Card
      title={t("Latest clicks")}
      actions={
        <>
          <Badge tone={paused ? "plain" : broken ? "warning" : "good"}>
            {paused ? t("Paused") : broken ? t("Reconnecting") : t("Live")}
          </Badge>
          <button class="ghost icon small" aria-label={paused ? t("Resume") : t("Pause")} onClick={() => setPaused(!paused)}>
            {paused ? <Play /> : <Pause />}
          </button>
        </>
      }
    >
      {!clicks && !broken && <Loading rows={1} />}
      {!clicks && broken && <p class="soft">{t("This could not be loaded")}</p>}
      {clicks?.length === 0 && <p class="soft">{t("Waiting for the first click.")}</p>}
      {clicks && clicks.length > 0 && (
        <ol class="plain-list stats-live">
          {clicks.map((click) => {
            const at = new Date(click.clicked_at);
            return (
              <li key={keyOf(click)}>
                <a class="clip" href={withFilter("link", String(click.link_id))}>
                  {linkName(click.link_id, click.code)}
                </a>
                <span class="clip">{[click.city, valueName("country", click.country)].filter(Boolean).join(", ")}</span>
                <span class="clip soft wide-only">{[click.browser, click.os].filter(Boolean).join(" · ")}</span>
                <span class="clip soft">{valueName("referrer", click.referrer)}</span>
                <time class="soft" dateTime={click.clicked_at}>
                  {at.toDateString() === today ? clock.format(at) : formatMoment(at)}
                </time>
              </li>
            );
          })}
        </ol>
      )}
    </Card>
  );
}
