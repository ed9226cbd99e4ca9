import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../language";
import { navigate, useRoute } from "../shell/router";
import { Field, Select, ownLabels } from "../ui/form";
import { useShortcuts } from "../ui/keys";
import { statuses } from "./link";
import { useTags } from "./TagsField";

const typingPause = 250;

/** The filters live in the address, so Back and bookmarks work. */
export function Filters({ domains, version }: { domains: string[]; version: number }) {
  const route = useRoute();
  const { q = "", status = "", tag = "", domain = "", sort = "" } = route.query;
  const set = (name: string) => (value: string) => navigate(route.withQuery({ [name]: value }));
  const tags = [...new Set([...useTags("", version), tag])].filter(Boolean);

  const [typed, setTyped] = useState(q);
  useLayoutEffect(() => setTyped(q), [q]);
  const address = route.withQuery({ q: typed });
  useEffect(() => {
    if (typed === q) return;
    const timer = setTimeout(() => navigate(address, { replace: true }), typingPause);
    return () => clearTimeout(timer);
  }, [typed, q, address]);
  const box = useRef<HTMLDivElement>(null);
  useShortcuts({ "/": () => box.current?.querySelector("input")?.focus() });

  const states = {
    "": t("Any status"),
    ...Object.fromEntries(Object.entries(statuses).map(([name, { label }]) => [name, label])),
    dead: t("Dead destination"),
    expiring: t("In use, expiring soon"),
    all: t("All, with the archived"),
  };
  const orders = {
    "": t("Newest first"),
    created_at: t("Oldest first"),
    "-clicks": t("Most clicked"),
    clicks: t("Least clicked"),
    code: t("By code"),
  };
  return (
    <div ref={box} class="link-filters" role="search">
      <Field
        label={t("Search")}
        bare
        type="search"
        class="link-search"
        placeholder={t("Search by code, URL, title or tag")}
        value={typed}
        onValue={setTyped}
      />
      <Select label={t("Status")} bare value={status} onValue={set("status")} options={states} />
      {tags.length > 0 && (
        <Select label={t("Tag")} bare value={tag} onValue={set("tag")} options={[["", t("Any tag")], ...ownLabels(tags)]} />
      )}
      {domains.length > 1 && (
        <Select
          label={t("On the domain")}
          bare
          value={domain}
          onValue={set("domain")}
          options={[["", t("Any domain")], ...ownLabels(domains)]}
        />
      )}
      <Select label={t("Order")} bare value={sort} onValue={set("sort")} options={orders} />
    </div>
  );
}
