import { Gauge, SearchX } from "lucide-preact";
import { useLoad } from "../api/load";
import { t } from "../language";
import { Usage } from "../settings/Usage";
import { href, navigate, useRoute } from "../shell/router";
import { accountName } from "../shell/space";
import { Select } from "../ui/form";
import { Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { Search, findAccounts, findSpaces } from "./search";

export function Quotas() {
  const { q, of } = useRoute().query;
  const holder = of === "account" ? "account" : "space";
  const holders = useLoad(async () => {
    if (!q) return [];
    const named =
      holder === "space"
        ? (await findSpaces(q)).items?.map(({ id, handle }) => ({ id, name: handle }))
        : (await findAccounts(q)).items?.map(({ id, username }) => ({ id, name: accountName(id, username) }));
    return (named ?? []).map((one) => ({ ...one, holder }) as const);
  }, [holder, q]);
  const empty = q ? (
    <Empty icon={SearchX} title={holder === "space" ? t("No space was found") : t("There is no such account")} />
  ) : (
    <Empty icon={Gauge} title={t("Find a space or an account")} text={t("You will see what it uses, and can give it limits of its own.")} />
  );
  return (
    <>
      <Card
        title={t("Quotas")}
        text={t(
          "A request must fit the quotas of both its space and its account. The defaults come from the settings space-quotas and account-quotas.",
        )}
      >
        <Search label={holder === "space" ? t("Exact handle or ID") : t("Exact username or ID")}>
          <Select
            bare
            label={t("Quotas of")}
            value={holder}
            onValue={(chosen) => navigate(href("admin/quotas", { of: chosen }))}
            options={{ space: t("Space"), account: t("Account") }}
          />
        </Search>
      </Card>
      <Await of={holders} empty={empty}>
        {(all) => all.map((one) => <Usage key={`${one.holder} ${one.id}`} holder={one.holder} id={one.id} title={one.name} />)}
      </Await>
    </>
  );
}
