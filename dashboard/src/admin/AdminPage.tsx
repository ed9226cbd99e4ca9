import { t } from "../language";
import { Heading } from "../ui/layout";

export function AdminPage() {
  return <Heading title={t("Administration")} />;
}
