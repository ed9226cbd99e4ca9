import { Download } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useSettling } from "../regions/settling";
import { navigate, useRoute } from "../shell/router";
import { useHere } from "../shell/space";
import { Heading } from "../ui/layout";
import { perform } from "./actions";
import { Bookmarklet } from "./Bookmarklet";
import { Composer } from "./Composer";
import { useDomains } from "./domains";
import { EditDialog } from "./EditDialog";
import { Filters } from "./Filters";
import type { Link } from "./link";
import { LinkList } from "./LinkList";
import { QRDialog } from "./QRDialog";
import { Warnings } from "./Warnings";

/** Whether a changed link has left the list. Other filters keep it, so that a row does not vanish while one works on it. */
const hasLeft = (link: Link, status = "") => (link.status === "deleted") !== (status === "deleted") || (status === "" && link.archived);

export function LinksPage() {
  const { id: space, canEdit, at } = useHere();
  const { query, withQuery } = useRoute();
  const { q, status, tag, domain, sort, edit, on = "", url = "", title = "" } = query;
  const domains = useDomains(space);
  const links = usePages(
    (cursor, signal) => {
      const state = status === "dead" ? { dead: true } : status === "expiring" ? { expiring: true } : { status };
      return sure(
        api.GET("/links", { params: { query: { space, q, tag, domain, sort: sort ?? "relevance", cursor, limit: 50, ...state } }, signal }),
      );
    },
    [space, q, status, tag, domain, sort],
  );

  const withoutPrefill = url && withQuery({ url: undefined, title: undefined });
  useEffect(() => void (withoutPrefill && navigate(withoutPrefill, { replace: true })), [withoutPrefill]);
  const [original, setOriginal] = useState<Link>();
  const [qr, setQR] = useState<Link>();
  const [version, setVersion] = useState(0);

  // Rows that have left stay in memory, so that an undo puts them back in their place.
  const changed = (news: Link[]) => {
    links.update((shown) => shown.map((old) => news.find((link) => link.id === old.id) ?? old));
    setVersion((n) => n + 1);
  };
  useSettling(links.data, (link) => changed([link]));
  const made = (link: Link) => {
    links.update((shown) => [link, ...shown.filter((old) => old.id !== link.id)]);
    setVersion((n) => n + 1);
  };
  // A link that was just made can come again on a later page.
  const visible = useMemo(
    () => links.data && [...new Map(links.data.map((link) => [link.id, link])).values()].filter((link) => !hasLeft(link, status)),
    [links.data, status],
  );
  return (
    <>
      <Heading title={t("Links")}>
        {canEdit && <Bookmarklet />}
        <a class="button ghost" href={at("transfer/export", { q, status, tag, domain })} aria-label={t("Export")}>
          <Download /> <span class="wide-only">{t("Export")}</span>
        </a>
      </Heading>
      {canEdit && (
        <Composer
          domains={domains}
          prefill={{ url, title }}
          original={original}
          onDuplicated={() => setOriginal(undefined)}
          onMade={made}
          onQR={setQR}
        />
      )}
      <Warnings version={version} />
      <Filters domains={domains} version={version} />
      <LinkList
        links={{ ...links, data: visible }}
        filtered={Boolean(q || status || tag || domain)}
        act={(action, targets) => perform(action, targets, changed)}
        onQR={setQR}
        onDuplicate={setOriginal}
      />
      {edit && (
        <EditDialog
          key={`${on}/${edit}`}
          code={edit}
          domain={on}
          onSaved={(link) => changed([link])}
          onClose={() => navigate(withQuery({ edit: undefined, on: undefined }), { replace: true })}
        />
      )}
      {qr && <QRDialog link={qr} onClose={() => setQR(undefined)} />}
    </>
  );
}
