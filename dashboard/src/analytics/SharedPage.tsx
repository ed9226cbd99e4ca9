import { Link2Off, Settings2 } from "lucide-preact";
import { useLoad } from "../api/load";
import { Refusal } from "../api/refusal";
import { t } from "../language";
import { Appearance } from "../shell/Appearance";
import { Brand } from "../shell/Header";
import { href } from "../shell/router";
import { Badge, Heading } from "../ui/layout";
import { Menu } from "../ui/menu";
import { Empty, Failure, Loading } from "../ui/states";
import { reachesToday } from "./range";
import { useRounds } from "./refresh";
import { Report } from "./Report";
import { scopeName } from "./ShareDialog";
import { type Ask, type Question, SourceContext, inTurn } from "./source";
import { Chips, RangeMenu } from "./Toolbar";
import { useView } from "./view";

/** sharedCover in internal/api/shares_holder.go. */
interface Cover {
  name: string;
  space: string;
  link_id?: number;
  code?: string;
  tag?: string;
}

const token = location.pathname.split("/").pop();

async function read<T>(path: string, question: Question, signal?: AbortSignal): Promise<T> {
  const answer = await fetch(href(`shared/${path}`, question), {
    headers: { authorization: `Bearer ${token}` },
    referrerPolicy: "no-referrer",
    signal,
  });
  if (!answer.ok) throw new Refusal(answer.status, await answer.json().catch(() => undefined));
  return answer.json();
}

const ask: Ask = (question, signal) => read("stats", question, signal);

export function SharedPage() {
  const { filters, range } = useView();
  const round = useRounds(60, reachesToday(range));
  // eslint-disable-next-line react-hooks/exhaustive-deps -- Each round finds out whether the link still works.
  const cover = useLoad((signal) => read<Cover>("cover", {}, signal), [round]);
  const linkID = Number(filters.link_id) || 0;
  const link = useLoad(
    async (signal) => (linkID ? (await inTurn(() => ask({ link_id: linkID, group_by: "link" }, signal))).rows[0] : undefined),
    [linkID],
  ).data;

  const content = () => {
    if (cover.failure?.status === 404) {
      return (
        <>
          <Heading title={t("Analytics")} />
          <Empty
            icon={Link2Off}
            title={t("This shared link does not work")}
            text={t("It may have expired or been revoked. Ask whoever sent it for a new one.")}
          />
        </>
      );
    }
    if (cover.failure) return <Failure of={cover} />;
    if (!cover.data) return <Loading />;
    const { name, space, link_id } = cover.data;
    return (
      <SourceContext.Provider value={{ ask, round, oneLink: Boolean(link_id) }}>
        <Heading title={name || t("Analytics")} text={[space, scopeName(cover.data)].filter(Boolean).join(" · ")}>
          <RangeMenu />
        </Heading>
        <Chips code={link?.link_id === linkID ? link.key : undefined} />
        <Report />
      </SourceContext.Provider>
    );
  };
  return (
    <>
      <header>
        <div class="topbar">
          <Brand />
          <Badge>{t("Read-only")}</Badge>
          <span class="grow" />
          <Menu label={t("Language and theme")} class="ghost icon" button={<Settings2 />}>
            <Appearance />
          </Menu>
        </div>
      </header>
      <main id="main">{content()}</main>
    </>
  );
}
