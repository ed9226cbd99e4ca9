import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { useUniqueID } from "./id";

interface MenuProps {
  button: ComponentChildren;
  /** Names a button that has only an icon. */
  label?: string;
  class?: string;
  align?: "start" | "end";
  /** Links and buttons, which close it. */
  children: ComponentChildren;
}

const margin = 8;

/** The browser closes a popover on Escape and on a click outside, and puts it next in the order of Tab. */
export function Menu({ button, label, class: classes, align = "end", children }: MenuProps) {
  const id = useUniqueID();
  const opener = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const place = () => {
    const [anchor, box] = [opener.current?.getBoundingClientRect(), panel.current];
    if (!anchor || !box?.matches(":popover-open")) return;
    const left = align === "start" ? anchor.left : anchor.right - box.offsetWidth;
    const above = anchor.bottom + box.offsetHeight + margin > innerHeight && anchor.top > box.offsetHeight + margin;
    box.style.left = `${scrollX + Math.max(margin, Math.min(left, innerWidth - box.offsetWidth - margin))}px`;
    box.style.top = `${scrollY + (above ? anchor.top - box.offsetHeight - 4 : anchor.bottom + 4)}px`;
  };
  // It closes before the choice acts, so that a dialog gives the focus back to the menu's button.
  const closeOnChoice = (event: MouseEvent) => {
    if (event.target instanceof Element && event.target.closest("a, button:not(.more)")) panel.current?.hidePopover();
  };
  return (
    <>
      <button type="button" ref={opener} class={classes} aria-label={label} title={label} popovertarget={id}>
        {button}
      </button>
      <div
        ref={panel}
        id={id}
        popover="auto"
        class="menu"
        onBeforeToggle={() => requestAnimationFrame(place)}
        onClickCapture={closeOnChoice}
      >
        {children}
      </div>
    </>
  );
}
