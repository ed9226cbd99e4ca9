import { SearchX } from "lucide-preact";
import { api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useDialog } from "../settings/hooks";
import { useAccounts } from "../settings/names";
import { RowMenu } from "../settings/parts";
import { href, useRoute } from "../shell/router";
import { type Space, spaceName } from "../shell/space";
import { Button } from "../ui/button";
import { Ago } from "../ui/format";
import { Badge, Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import { BanDialog, standingBans, undoVerdict } from "./bans";
import { Search, findSpaces } from "./search";

const isBanned = (space: Space) => space.flags?.includes("banned");

async function liftBan(id: string) {
  for (const ban of await standingBans({ verdict: "ban_space", space: id })) await undoVerdict(ban.id);
  // The flag can also be set without a verdict.
  const params = { path: { id } };
  if (isBanned(await sure(api.GET("/spaces/{id}", { params }))))
    await sure(api.PATCH("/spaces/{id}", { params, body: { remove_flags: ["banned"] } }));
  toast(t("The ban is lifted."));
}

export function Spaces() {
  const { query } = useRoute();
  const { q } = query;
  const account = Number(query.account) || undefined;
  const spaces = usePages(
    (cursor) => (account ? sure(api.GET("/spaces", { params: { query: { account, cursor } } })) : findSpaces(q, cursor)),
    [q, account],
  );
  const { nameOf } = useAccounts();
  const [dialog, open] = useDialog();
  const askToBan = ({ id, handle }: Space) =>
    open((close) => <BanDialog name={handle} ban={{ verdict: "ban_space", space: id }} onChange={spaces.reload} onClose={close} />);
  const owners = ({ owners }: Space) =>
    (owners ?? []).slice(0, 3).map(nameOf).join(", ") + (owners && owners.length > 3 ? ` +${owners.length - 3}` : "");
  const columns: Column<Space>[] = [
    {
      title: t("Space"),
      kind: "lead",
      cell: (space) => (
        <>
          <a href={href(`spaces/${space.id}/links`)}>
            <strong>{spaceName(space)}</strong>
          </a>{" "}
          {isBanned(space) && <Badge tone="danger">{t("Banned")}</Badge>}
          <small class="second-line">{`${space.handle} · ID ${space.id}`}</small>
        </>
      ),
    },
    { title: t("Owner"), cell: owners },
    { title: t("Created"), cell: (space) => <Ago at={space.created_at} /> },
    {
      title: t("Actions"),
      kind: "controls",
      cell: (space) => (
        <RowMenu name={space.handle}>
          <a href={href(`spaces/${space.id}/settings/general`)}>{t("Settings")}</a>
          <a href={href(`spaces/${space.id}/settings/domains`)}>{t("Domains")}</a>
          <a href={href("admin/quotas", { q: space.id })}>{t("Quotas")}</a>
          <hr />
          {isBanned(space) ? (
            <Button onPress={() => liftBan(String(space.id)).then(spaces.reload)}>{t("Lift the ban")}</Button>
          ) : (
            <button class="danger" onClick={() => askToBan(space)}>
              {t("Ban the space")}
            </button>
          )}
        </RowMenu>
      ),
    },
  ];
  const all = account && (
    <a class="button" href={href("admin/spaces")}>
      {t("All spaces")}
    </a>
  );
  return (
    <Card
      title={account ? t("Spaces of {name}", { name: nameOf(account) }) : t("Spaces")}
      text={t("You can open any space and act as its owner.")}
      actions={all}
    >
      {!account && <Search label={t("Exact handle or ID")} />}
      <Await of={spaces} empty={<Empty icon={SearchX} title={t("No space was found")} />}>
        {(rows) => <Table rows={rows} columns={columns} keyOf={(space) => space.id} />}
      </Await>
      {dialog}
    </Card>
  );
}
