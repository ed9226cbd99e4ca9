import { t } from "../language";
import { Heading } from "../ui/layout";

export function SettingsPage() {
  return <Heading title={t("Settings")} />;
}
