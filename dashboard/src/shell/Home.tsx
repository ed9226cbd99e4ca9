import { Layers } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Pages } from "../api/load";
import { t } from "../language";
import { Heading } from "../ui/layout";
import { Empty, Failure, Loading } from "../ui/states";
import { remembered } from "./memory";
import { NewSpace } from "./NewSpace";
import { href, navigate, useRoute } from "./router";
import type { Space } from "./space";

/** Leads on to the space that was used last, with whatever the bookmarklet has sent. */
export function Home({ spaces }: { spaces: Pages<Space> }) {
  const { space: asked, url, title } = useRoute().query;
  const [making, setMaking] = useState(false);
  const known = spaces.busy ? undefined : spaces.data;
  const target = Number(asked) || (known?.find((space) => String(space.id) === remembered("space")) ?? known?.[0])?.id;
  useEffect(() => {
    if (target) navigate(href(`spaces/${target}/links`, { url, title }), { replace: true });
  }, [target, url, title]);

  if (spaces.failure) return <Failure of={spaces} />;
  if (target || !known) return <Loading />;
  return (
    <>
      <Heading title={t("Welcome to Jaunt")} />
      <Empty
        icon={Layers}
        title={t("You are in no space yet")}
        text={t("Links live in a space. Make your own, or ask for an invitation to another.")}
      >
        <button class="primary" onClick={() => setMaking(true)}>
          {t("New space")}
        </button>
      </Empty>
      {making && <NewSpace onClose={() => setMaking(false)} />}
    </>
  );
}
