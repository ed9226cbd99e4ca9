import { t } from "../language";
import { Heading } from "../ui/layout";
import { Empty } from "../ui/states";
import { href } from "./router";

export function NotFound() {
  return (
    <>
      <Heading title={t("Not found")} />
      <Empty title={t("There is no such page")} text={t("It may have been deleted, or you may not be a member of its space.")}>
        <a class="button" href={href("")}>
          {t("Go to your links")}
        </a>
      </Empty>
    </>
  );
}
