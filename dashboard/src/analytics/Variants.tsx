import type { Schema } from "../api/client";
import { plural, t } from "../language";
import { Card } from "../ui/layout";
import { Failure } from "../ui/states";
import { formatShare } from "./dimensions";
import { useFigures, useSource } from "./source";
import { useView } from "./view";

const most = 50;

/** `planned` are those of the link in view, where the viewer may know them. */
export function Variants({ planned = [] }: { planned?: Schema<"Variant">[] }) {
  const { filters, chosen, withRow } = useView();
  const { oneLink } = useSource();
  // The others stay beside a variant that is chosen.
  const counted = useFigures("variants", (ask) => ask({ group_by: "variant", limit: most + 1, variant: undefined }));
  const rows = counted.data?.rows.filter(({ key }) => key) ?? [];
  const names = [...new Set([...planned.map(({ name }) => name), ...rows.map(({ key }) => key).sort()])];
  if (names.length === 0 && !counted.failure) return null;
  const clicks = rows.reduce((sum, row) => sum + row.clicks, 0);
  const weights = planned.reduce((sum, { weight }) => sum + weight, 0);
  return (
    <Card
      title={t("A/B variants")}
      text={!oneLink && !filters.link_id && t("Variants of the same name are added up across links. Choose a link to see only its own.")}
    >
      {counted.failure ? (
        <Failure of={counted} />
      ) : (
        <div class="stats-variants">
          {names.map((name) => {
            const row = rows.find(({ key }) => key === name) ?? { clicks: 0, visitors: 0 };
            const plan = planned.find((variant) => variant.name === name);
            return (
              <a key={name} href={withRow("variant", { key: name })} aria-current={chosen("variant") === name}>
                <span class="clip">{name}</span>
                <span class="stats-figure">
                  <strong>{formatShare(row.clicks, clicks)}</strong>{" "}
                  {plan && <small>{t("{share} planned", { share: formatShare(plan.weight, weights) })}</small>}
                </span>
                <i style={{ "--part": `${(100 * row.clicks) / (clicks || 1)}%` }} />
                <small class="stats-figure">
                  <span>{plural(row.clicks, "{count} click", "{count} clicks")}</span>{" "}
                  <span>{plural(row.visitors, "{count} visitor", "{count} visitors")}</span>
                </small>
                {plan && (
                  <small class="clip" title={plan.url}>
                    {plan.url}
                  </small>
                )}
              </a>
            );
          })}
        </div>
      )}
    </Card>
  );
}
