import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { plural, t } from "../language";
import { useHere } from "../shell/space";
import { Notice } from "../ui/layout";

const counted = 100;

/** Tells of links that are about to let their visitors down. It looks again when the version changes. */
export function Warnings({ version }: { version: number }) {
  const { id: space, at } = useHere();
  const found = useLoad(
    async (signal) => {
      const ask = (query: { dead?: true; expiring?: true }) =>
        sure(api.GET("/links", { params: { query: { space, limit: counted, ...query } }, signal }));
      const [dead, expiring] = await Promise.all([ask({ dead: true }), ask({ expiring: true })]);
      return { version, dead, expiring };
    },
    [space, version],
  );
  if (!found.data) return null;
  const [dead, expiring] = [found.data.dead.items?.length ?? 0, found.data.expiring.items?.length ?? 0];
  const warnings = [
    {
      status: "dead",
      count: dead,
      text: plural(dead, "{count} link leads to a dead destination.", "{count} links lead to a dead destination."),
    },
    {
      status: "expiring",
      count: expiring,
      text: plural(
        expiring,
        "{count} link is still in use, but expires within 30 days.",
        "{count} links are still in use, but expire within 30 days.",
      ),
    },
  ] as const;
  const shown = warnings.filter(({ count }) => count > 0);
  if (shown.length === 0) return null;
  return (
    <div class="columns link-pairs">
      {shown.map(({ status, text }) => (
        <Notice key={status} tone="warning">
          {text} {found.data?.[status].next_cursor && t("There may be more.")} <a href={at("links", { status })}>{t("Show")}</a>
        </Notice>
      ))}
    </div>
  );
}
