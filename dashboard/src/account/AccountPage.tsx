import { t } from "../language";
import { Heading } from "../ui/layout";

export function AccountPage() {
  return <Heading title={t("Your account")} />;
}
