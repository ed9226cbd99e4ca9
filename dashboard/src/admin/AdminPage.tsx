import {
  Activity,
  ArrowDownUp,
  Ban,
  Flag,
  Gauge,
  Gavel,
  Globe,
  Hash,
  KeyRound,
  Layers,
  Network,
  ScrollText,
  Users,
  Webhook,
} from "lucide-preact";
import { boot } from "../boot";
import { t } from "../language";
import { Regions } from "../regions/Regions";
import { AuditLog } from "../settings/AuditLog";
import { Domains } from "../settings/Domains";
import { Keys } from "../settings/Keys";
import { Sections } from "../settings/Sections";
import { Webhooks } from "../settings/Webhooks";
import { href, useRoute } from "../shell/router";
import { Records } from "../transfer/Records";
import { Accounts } from "./Accounts";
import { Blocklists } from "./Blocklists";
import { Health } from "./Health";
import { Quotas } from "./Quotas";
import { Review } from "./Review";
import { Sequences } from "./Sequences";
import { Spaces } from "./Spaces";
import { Verdicts } from "./Verdicts";

export function AdminPage() {
  const sections = [
    { name: "review", label: t("Review"), icon: Flag, content: <Review /> },
    { name: "verdicts", label: t("Verdicts"), icon: Gavel, content: <Verdicts /> },
    { name: "blocklists", label: t("Blocklists"), icon: Ban, content: <Blocklists /> },
    { name: "accounts", label: t("Accounts"), icon: Users, content: <Accounts /> },
    { name: "spaces", label: t("Spaces"), icon: Layers, content: <Spaces /> },
    { name: "domains", label: t("Domains"), icon: Globe, content: <Domains /> },
    { name: "quotas", label: t("Quotas"), icon: Gauge, content: <Quotas /> },
    { name: "keys", label: t("API keys"), icon: KeyRound, content: <Keys kind="service" /> },
    { name: "webhooks", label: t("Webhooks"), icon: Webhook, content: <Webhooks /> },
    { name: "sequences", label: t("Sequences"), icon: Hash, content: <Sequences /> },
    { name: "records", label: t("Records"), icon: ArrowDownUp, content: <Records /> },
    { name: "health", label: t("Health"), icon: Activity, content: <Health /> },
    ...(boot.region ? [{ name: "regions", label: t("Regions"), icon: Network, content: <Regions /> }] : []),
    { name: "audit", label: t("Audit log"), icon: ScrollText, content: <AuditLog /> },
  ];
  return <Sections title={t("Administration")} sections={sections} current={useRoute().parts[1]} at={(name) => href(`admin/${name}`)} />;
}
