import { SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Dialog } from "../ui/dialog";
import { Field } from "../ui/form";
import { useSettled } from "../ui/settled";
import { Await, Empty } from "../ui/states";
import { type Chosen, bareAddress, maxLinks } from "./draft";
import { reasonOf, whyHidden } from "./reasons";

export function LinkPicker({ links, onChange, onClose }: { links: Chosen[]; onChange: (links: Chosen[]) => void; onClose: () => void }) {
  const { id: space } = useHere();
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim()) || undefined;
  const found = usePages(
    (cursor, signal) => sure(api.GET("/links", { params: { query: { space, q, sort: "relevance", cursor, limit: 20 } }, signal })),
    [space, q],
  );
  const toggle = (link: Schema<"Link">, wanted: boolean) => {
    const { id, code, domain, short_url, title } = link;
    const added = { id, code, domain, short_url, title, label: "", hidden: reasonOf(link) };
    onChange(wanted ? [...links, added] : links.filter((chosen) => chosen.id !== id));
  };
  // The dialog lies inside the page's form, which Enter would save.
  const keepEnter = (event: KeyboardEvent) => event.key === "Enter" && event.target instanceof HTMLInputElement && event.preventDefault();
  return (
    <Dialog title={t("Add links")} onClose={onClose}>
      <div class="stack" onKeyDown={keepEnter}>
        <Field
          bare
          type="search"
          label={t("Search the space’s links")}
          placeholder={t("Search the space’s links")}
          autofocus
          value={typed}
          onValue={setTyped}
        />
        <div class="profile-found">
          <Await of={found} empty={<Empty icon={SearchX} title={q ? t("No link matches that") : t("The space has no links to add")} />}>
            {(items) => (
              <ul class="plain-list">
                {items.map((link) => {
                  const [chosen, reason] = [links.some(({ id }) => id === link.id), reasonOf(link)];
                  return (
                    <li key={link.id}>
                      <label>
                        <input
                          type="checkbox"
                          checked={chosen}
                          disabled={!chosen && links.length >= maxLinks}
                          onChange={() => toggle(link, !chosen)}
                        />
                        <span class="grow">
                          <span class="clip">{link.title || link.url}</span>
                          <small class="clip">{bareAddress(link)}</small>
                          {reason && <small class="profile-hidden">{whyHidden[reason]}</small>}
                        </span>
                      </label>
                    </li>
                  );
                })}
              </ul>
            )}
          </Await>
        </div>
        <div class="row">
          <small class="grow" role="status">
            {t("{count} of at most {most} chosen", { count: links.length, most: maxLinks })}
          </small>
          <button type="button" class="primary" onClick={onClose}>
            {t("Done")}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
