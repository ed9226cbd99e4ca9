import type { Schema } from "../api/client";
import { t } from "../language";
import { Await } from "../ui/states";
import { Breakdown } from "./Breakdown";
import { Overview } from "./Overview";
import { useTimeline } from "./timeline";
import { Variants } from "./Variants";
import { WorldMap } from "./WorldMap";

/** The figures, which members and the holders of a shared link see alike. */
export function Report({ variants }: { variants?: Schema<"Variant">[] }) {
  const timeline = useTimeline();
  return (
    <>
      <div class="stats-first">
        <Await of={timeline}>{(data) => <Overview timeline={data} />}</Await>
      </div>
      {Boolean(timeline.data?.clicks) && (
        <>
          <div class="stats-grid">
            <Breakdown id="links" title={t("Links")} tabs={["link", "domain"]} />
            <Breakdown id="sources" title={t("Sources")} tabs={["referrer", "source"]} />
            <Breakdown id="places" title={t("Countries and regions")} tabs={["country", "region", "city"]}>
              <WorldMap />
            </Breakdown>
            <Breakdown id="devices" title={t("Devices")} tabs={["device", "browser", "os", "language"]} />
            <Breakdown id="campaigns" title={t("Campaigns")} tabs={["utm_campaign", "utm_source", "utm_medium"]} />
          </div>
          <Variants planned={variants} />
        </>
      )}
    </>
  );
}
