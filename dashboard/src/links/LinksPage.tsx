import { t } from "../language";
import { Heading } from "../ui/layout";

export function LinksPage() {
  return <Heading title={t("Links")} />;
}
