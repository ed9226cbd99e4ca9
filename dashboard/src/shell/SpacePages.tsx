import { ArrowDownUp, ChartLine, Link2, Settings, UserSquare } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { AnalyticsPage } from "../analytics/AnalyticsPage";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { LinksPage } from "../links/LinksPage";
import { ProfilePage } from "../profile/ProfilePage";
import { ConflictNotices } from "../regions/ConflictNotices";
import { useWatch } from "../regions/settling";
import { SettingsPage } from "../settings/SettingsPage";
import { TransferPage } from "../transfer/TransferPage";
import { Notice, Tabs } from "../ui/layout";
import { Failure, Loading } from "../ui/states";
import { remember } from "./memory";
import { NotFound } from "./NotFound";
import { href, useRoute } from "./router";
import { type Here, HereContext, refreshSpaces } from "./space";

const pages = [
  { name: "links", label: t("Links"), icon: Link2, Page: LinksPage },
  { name: "analytics", label: t("Analytics"), icon: ChartLine, Page: AnalyticsPage },
  { name: "page", label: t("Public page"), icon: UserSquare, Page: ProfilePage },
  { name: "transfer", label: t("Import and export"), short: t("Import"), icon: ArrowDownUp, Page: TransferPage },
  { name: "settings", label: t("Settings"), icon: Settings, Page: SettingsPage },
];

async function enter(id: string) {
  const space = await sure(api.GET("/spaces/{id}", { params: { path: { id } } }));
  if (boot.admin || space.owners?.includes(boot.account)) return { space, role: "owner" };
  const { role } = await sure(api.GET("/spaces/{id}/members/{account}", { params: { path: { id, account: String(boot.account) } } }));
  return { space, role };
}

export function SpacePages({ id }: { id: string }) {
  const name = useRoute().parts[2] ?? "links";
  const entered = useLoad(() => enter(id), [id]);
  useEffect(() => remember("space", id), [id]);
  useWatch(async () => {
    const now = await enter(id);
    if (now.space.handle !== entered.data?.space.handle) refreshSpaces();
    else if (now.space.provisional) return;
    entered.update(() => now);
  }, Boolean(entered.data?.space.provisional));
  const at: Here["at"] = (page, query) => href(`spaces/${id}/${page}`, query);

  const content = () => {
    const Page = pages.find((page) => page.name === name)?.Page;
    if (!Page || entered.failure?.status === 404) return <NotFound />;
    if (entered.failure) return <Failure of={entered} />;
    if (!entered.data) return <Loading />;
    const { space, role } = entered.data;
    const banned = space.flags?.includes("banned");
    const open = !banned || boot.admin;
    const here = {
      space,
      id: String(space.id),
      canEdit: open && role !== "viewer",
      canManage: open && role === "owner",
      at,
      reload: entered.reload,
    };
    return (
      <HereContext.Provider value={here}>
        {banned && <Notice tone="danger">{t("This space is banned. Its links do not open, and it can only be read.")}</Notice>}
        <ConflictNotices space={here.id} canEdit={here.canEdit} />
        <Page />
      </HereContext.Provider>
    );
  };
  return (
    <>
      <div class="subheader">
        <Tabs label={t("Space")} tabs={pages.map((page) => ({ ...page, href: at(page.name), current: page.name === name }))} />
      </div>
      <main id="main" tabIndex={-1}>
        {content()}
      </main>
    </>
  );
}
