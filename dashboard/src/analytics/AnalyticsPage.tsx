import { t } from "../language";
import { Heading } from "../ui/layout";

export function AnalyticsPage() {
  return <Heading title={t("Analytics")} />;
}
