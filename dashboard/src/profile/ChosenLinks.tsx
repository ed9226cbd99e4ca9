import { ArrowDown, ArrowUp, EyeOff, GripVertical, Link2, Plus, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Field } from "../ui/form";
import { Card } from "../ui/layout";
import { Empty } from "../ui/states";
import { type Chosen, bareAddress, maxLabel, maxLinks } from "./draft";
import { LinkPicker } from "./LinkPicker";
import { whyHidden } from "./reasons";

export function ChosenLinks({ links, onChange }: { links: Chosen[]; onChange: (links: Chosen[]) => void }) {
  const { canEdit } = useHere();
  const [picking, setPicking] = useState(false);
  const [dragged, setDragged] = useState<Chosen>();
  const [news, setNews] = useState("");
  const list = useRef<HTMLOListElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  // A row loses the focus when it moves or goes.
  const nextFocus = useRef<Element | null | undefined>();
  useLayoutEffect(() => {
    if (nextFocus.current instanceof HTMLElement) nextFocus.current.focus();
    nextFocus.current = undefined;
  }, [links]);

  const move = (link: Chosen, to: number) => {
    if (!links[to] || links[to].id === link.id) return;
    const others = links.filter(({ id }) => id !== link.id);
    nextFocus.current = document.activeElement;
    onChange([...others.slice(0, to), link, ...others.slice(to)]);
    setNews(t("Moved to place {place} of {count}.", { place: to + 1, count: links.length }));
  };
  const remove = (at: number) => {
    const rows = list.current?.children;
    nextFocus.current = (rows?.[at + 1] ?? rows?.[at - 1])?.querySelector("button:last-child.icon") ?? adder.current;
    onChange(links.filter((_, i) => i !== at));
  };
  const label = (at: number, text: string) => onChange(links.map((link, i) => (i === at ? { ...link, label: text } : link)));
  const grab = (event: PointerEvent, link: Chosen) => {
    event.preventDefault();
    // The list takes the pointer, since a row that moves would lose it.
    list.current?.setPointerCapture(event.pointerId);
    setDragged(link);
  };
  const drag = ({ clientY }: PointerEvent) => {
    if (!dragged) return;
    const others = [...(list.current?.querySelectorAll("li:not(.dragged)") ?? [])].map((row) => row.getBoundingClientRect());
    move(dragged, others.filter(({ top, height }) => top + height / 2 < clientY).length);
  };

  return (
    <Card
      title={t("Links")}
      text={t("Visitors see the labels, never a destination. Each visit through the page counts as a click.")}
      actions={
        canEdit && (
          <button type="button" ref={adder} onClick={() => setPicking(true)}>
            <Plus /> {t("Add links")}
          </button>
        )
      }
    >
      {links.length === 0 ? (
        <Empty
          icon={Link2}
          title={t("The page has no links")}
          text={t("It can hold up to {count} of the space’s links.", { count: maxLinks })}
        />
      ) : (
        <ol ref={list} class="plain-list profile-links" onPointerMove={drag} onLostPointerCapture={() => setDragged(undefined)}>
          {links.map((link, i) => {
            const address = bareAddress(link);
            return (
              <li key={link.id} class={link.id === dragged?.id ? "dragged" : undefined}>
                {canEdit && (
                  <span class="profile-grip" onPointerDown={(event) => grab(event, link)}>
                    <GripVertical />
                  </span>
                )}
                <div class="stack tight grow">
                  <Field
                    bare
                    label={t("Label of {link}", { link: address })}
                    name={`links.${i}`}
                    placeholder={t("Add a label")}
                    autocomplete="off"
                    disabled={!canEdit}
                    value={link.label}
                    onValue={(text) => label(i, text)}
                  />
                  <div class="row wrap">
                    <small class="clip profile-address">{address}</small>
                    {canEdit && (
                      <div class="row profile-controls">
                        {!link.label && link.title && (
                          <button
                            type="button"
                            class="ghost small"
                            title={link.title}
                            onClick={({ currentTarget }) => {
                              nextFocus.current = currentTarget.closest("li")?.querySelector("input");
                              label(i, [...link.title].slice(0, maxLabel).join(""));
                            }}
                          >
                            {t("Use its title")}
                          </button>
                        )}
                        <RowButton
                          icon={ArrowUp}
                          label={t("Move {link} up", { link: address })}
                          idle={i === 0}
                          onPress={() => move(link, i - 1)}
                        />
                        <RowButton
                          icon={ArrowDown}
                          label={t("Move {link} down", { link: address })}
                          idle={i === links.length - 1}
                          onPress={() => move(link, i + 1)}
                        />
                        <RowButton icon={X} label={t("Take {link} off the page", { link: address })} onPress={() => remove(i)} />
                      </div>
                    )}
                  </div>
                  {link.hidden && (
                    <small class="row profile-hidden">
                      <EyeOff /> {whyHidden[link.hidden]}
                    </small>
                  )}
                </div>
              </li>
            );
          })}
        </ol>
      )}
      <p class="unseen" aria-live="polite">
        {news}
      </p>
      {picking && <LinkPicker links={links} onChange={onChange} onClose={() => setPicking(false)} />}
    </Card>
  );
}

/** An idle button keeps the focus, which a disabled one would drop. */
function RowButton({ icon: Icon, label, idle, onPress }: { icon: typeof X; label: string; idle?: boolean; onPress: () => void }) {
  return (
    <button type="button" class="ghost icon small" aria-label={label} title={label} aria-disabled={idle} onClick={onPress}>
      <Icon />
    </button>
  );
}
