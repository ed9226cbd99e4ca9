import { Link2, SearchX, Upload } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { type Pages, useLoad } from "../api/load";
import { plural, t } from "../language";
import { useHere } from "../shell/space";
import { Await, Empty } from "../ui/states";
import { BulkBar } from "./BulkBar";
import type { Link } from "./link";
import { LinkRow, type RowEvents } from "./LinkRow";
import { useRecentClicks } from "./Sparkline";

const none: Link[] = [];
/** A long search answers in parts. It goes on by itself until it has found this many. */
const screenful = 15;

export function LinkList({ links, filtered, ...events }: RowEvents & { links: Pages<Link>; filtered: boolean }) {
  const { at, canEdit } = useHere();
  const all = links.data ?? none;
  const recent = useRecentClicks(all);
  const [chosen, setChosen] = useState<ReadonlySet<number>>(new Set());
  const selected = all.filter((link) => chosen.has(link.id));
  const select = (link: Link, on: boolean) =>
    setChosen(new Set([...selected.filter((other) => other !== link), ...(on ? [link] : [])].map(({ id }) => id)));
  const list = useRef<HTMLUListElement>(null);
  const act: RowEvents["act"] = async (action, targets) => {
    const place = all.findIndex((link) => targets.includes(link));
    await events.act(action, targets);
    // The focus goes with a row that leaves, and with the bar of actions.
    requestAnimationFrame(() => {
      if (document.activeElement !== document.body) return;
      const row = list.current?.children[place] ?? list.current?.lastElementChild;
      (row?.querySelector<HTMLElement>("[popovertarget]") ?? document.getElementById("main"))?.focus({ preventScroll: true });
    });
  };
  const actOnSelected: RowEvents["act"] = async (action, targets) => {
    await act(action, targets);
    setChosen(new Set());
  };

  const searchOn = all.length < screenful ? links.more : undefined;
  const searching = useLoad(async () => searchOn?.(), [searchOn]);

  const empty = filtered ? (
    <Empty icon={SearchX} title={t("No link matches")}>
      <a class="button" href={at("links")}>
        {t("Clear the filters")}
      </a>
    </Empty>
  ) : (
    <Empty
      icon={Link2}
      title={t("No links yet")}
      text={
        canEdit
          ? t("Paste a URL above and press Enter. The short link lands on your clipboard.")
          : t("Links that editors make will show here.")
      }
    >
      {canEdit && (
        <a class="button" href={at("transfer")}>
          <Upload /> {t("Import from a file or another shortener")}
        </a>
      )}
    </Empty>
  );
  return (
    <Await of={links} empty={<div class="card">{empty}</div>}>
      {() => (
        <div class="card link-list">
          {canEdit && all.length > 0 && (
            <div class={selected.length > 0 ? "link-selection in-use" : "link-selection"}>
              <label class="row grow">
                <input
                  type="checkbox"
                  checked={selected.length === all.length}
                  indeterminate={selected.length > 0 && selected.length < all.length}
                  onChange={(event) => setChosen(new Set(event.currentTarget.checked ? all.map(({ id }) => id) : []))}
                />
                {selected.length > 0
                  ? t("{count} selected", { count: selected.length })
                  : plural(all.length, "Select the {count} link shown", "Select the {count} links shown")}
              </label>
              {selected.length > 0 && <BulkBar selected={selected} act={actOnSelected} />}
            </div>
          )}
          <ul ref={list} class="plain-list" aria-label={t("Links")}>
            {all.map((link) => (
              <LinkRow
                key={link.id}
                link={link}
                recent={recent[link.id]}
                selected={chosen.has(link.id)}
                onSelect={(on) => select(link, on)}
                {...events}
                act={act}
              />
            ))}
          </ul>
          {searchOn && (
            <p class="empty soft" role="status">
              {searching.failure?.message ?? t("Searching older links…")}
            </p>
          )}
        </div>
      )}
    </Await>
  );
}
