import { Gauge, Globe, KeyRound, ScrollText, Settings, Users, Webhook } from "lucide-preact";
import { boot } from "../boot";
import { t } from "../language";
import { useRoute } from "../shell/router";
import { useHere } from "../shell/space";
import { AuditLog } from "./AuditLog";
import { Domains } from "./Domains";
import { General } from "./General";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { Sections } from "./Sections";
import { Usage } from "./Usage";
import { Webhooks } from "./Webhooks";

export function SettingsPage() {
  const { id, space, canManage, at } = useHere();
  const current = useRoute().parts[3];
  const forMembers = [
    { name: "general", label: t("General"), icon: Settings, content: <General /> },
    { name: "members", label: t("Members"), icon: Users, content: <Members /> },
    { name: "domains", label: t("Domains"), icon: Globe, content: <Domains space={id} readOnly={!canManage} /> },
    { name: "usage", label: t("Usage"), icon: Gauge, content: <Usage holder="space" id={space.id} /> },
  ];
  const forOwners = [
    { name: "keys", label: t("API keys"), icon: KeyRound, content: <Keys kind="space" space={id} canCreate={canManage} /> },
    { name: "webhooks", label: t("Webhooks"), icon: Webhook, content: <Webhooks space={id} readOnly={!canManage} /> },
    { name: "audit", label: t("Audit log"), icon: ScrollText, content: <AuditLog space={id} /> },
  ];
  // Owners go on reading these under a ban.
  const owner = boot.admin || space.owners?.includes(boot.account);
  const sections = owner ? [...forMembers, ...forOwners] : forMembers;
  return <Sections title={t("Settings")} sections={sections} current={current} at={(name) => at(`settings/${name}`)} />;
}
