import { t } from "../language";
import { Heading } from "../ui/layout";

export function ProfilePage() {
  return <Heading title={t("Public page")} />;
}
