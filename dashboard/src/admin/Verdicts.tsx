import { Gavel } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { useLoad, usePages } from "../api/load";
import { t } from "../language";
import { useAccounts, useSpaceNames } from "../settings/names";
import { href, navigate, useRoute } from "../shell/router";
import { Button } from "../ui/button";
import { Select } from "../ui/form";
import { Ago } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { undoVerdict } from "./bans";
import { verdictNames } from "./verdictTerms";

type Verdict = Schema<"Verdict">;

export function Verdicts() {
  const { query, withQuery } = useRoute();
  const { verdict } = query;
  const link = Number(query.link) || undefined;
  const verdicts = usePages(
    (cursor) => sure(api.GET("/review/verdicts", { params: { query: { verdict, link, limit: 20, cursor } } })),
    [verdict, link],
  );
  const { nameOf } = useAccounts();
  const spaceName = useSpaceNames();
  const undo = async (id: number) => {
    const undone = await undoVerdict(id);
    verdicts.update((all) => all.map((one) => (one.id === id ? undone : one)));
  };
  const subject = (one: Verdict) => {
    if (one.verdict === "ban_space" && one.space) return <a href={href("admin/spaces", { q: one.space })}>{spaceName(one.space)}</a>;
    if (one.verdict === "ban_account" && one.account) return <a href={href("admin/accounts", { q: one.account })}>{nameOf(one.account)}</a>;
    return one.link && <JudgedLink link={one.link} />;
  };
  const columns: Column<Verdict>[] = [
    {
      title: t("About"),
      kind: "lead",
      cell: (one) => (
        <>
          <div>{subject(one)}</div>
          <small>{one.note}</small>
        </>
      ),
    },
    {
      title: t("Verdict"),
      cell: (one) => (
        <Badge tone={one.undone_at ? "plain" : one.verdict === "allow" ? "good" : one.verdict === "warn" ? "warning" : "danger"}>
          {verdictNames[one.verdict]}
        </Badge>
      ),
    },
    { title: t("Who"), cell: (one) => (one.actor ? nameOf(one.actor) : t("Outside service")) },
    { title: t("When"), cell: (one) => <Ago at={one.created_at} /> },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (one) =>
        one.undone_at ? (
          <small title={nameOf(one.undone_by)}>{t("Undone")}</small>
        ) : (
          <Button class="small" onPress={() => undo(one.id)}>
            {t("Undo")}
          </Button>
        ),
    },
  ];
  const filters = (
    <>
      {link && (
        <a class="button" href={withQuery({ link: undefined })}>
          {t("Show all links")}
        </a>
      )}
      <Select
        bare
        label={t("Verdict")}
        value={verdict ?? ""}
        onValue={(chosen) => navigate(withQuery({ verdict: chosen }))}
        options={{ "": t("All"), ...verdictNames }}
      />
    </>
  );
  return (
    <Card
      title={t("Past verdicts")}
      text={t("Undoing one restores what was before it. A link's verdicts are undone latest first.")}
      actions={filters}
    >
      <Await of={verdicts} empty={<Empty icon={Gavel} title={t("No verdicts")} />}>
        {(rows) => <Table rows={rows} columns={columns} keyOf={(one) => one.id} />}
      </Await>
    </Card>
  );
}

/** Leads to the link's review, and never to the link. */
function JudgedLink({ link }: { link: number }) {
  const url = useLoad(() => sure(api.GET("/review/items/{link}", { params: { path: { link } } })), [link]).data?.short_url;
  return url ? (
    <a href={href("admin/review", { q: url })}>{url.replace(/^https?:\/\//, "")}</a>
  ) : (
    <>{t("Link {id}", { id: String(link) })}</>
  );
}
