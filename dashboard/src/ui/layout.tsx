import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";

interface Titled {
  title: string;
  text?: ComponentChildren;
  children?: ComponentChildren;
}

/** A page's one heading, which names the browser's tab too. Its children are the page's main actions. */
export function Heading({ title, text, children }: Titled) {
  useEffect(() => {
    document.title = `${title} · Jaunt`;
  }, [title]);
  return (
    <div class="heading">
      <div class="grow">
        <h1>{title}</h1>
        {text && <p class="soft">{text}</p>}
      </div>
      {children && <div class="row wrap">{children}</div>}
    </div>
  );
}

export function Card({ title, text, actions, danger, children }: Titled & { actions?: ComponentChildren; danger?: boolean }) {
  return (
    <section class={danger ? "card danger" : "card"}>
      <div class="heading">
        <div class="grow">
          <h2>{title}</h2>
          {text && <p class="soft">{text}</p>}
        </div>
        {actions && <div class="row wrap">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export interface Tab {
  label: string;
  /** Stands for the label on a phone. */
  short?: string;
  href: string;
  current: boolean;
  icon?: LucideIcon;
}

/** Links to sibling pages. With `side`, a wide screen shows them in a column, as the first child of a `.with-side`. */
export function Tabs({ label, tabs, side }: { label: string; tabs: Tab[]; side?: boolean }) {
  return (
    <nav class={side ? "tabs side" : "tabs"} aria-label={label}>
      {tabs.map(({ label, short, href, current, icon: Icon }) => (
        <a key={href} href={href} aria-current={current ? "page" : undefined}>
          {Icon && <Icon />} <span class={short && "wide-only"}>{label}</span>
          {short && <span class="narrow-only">{short}</span>}
        </a>
      ))}
    </nav>
  );
}

export type Tone = "plain" | "good" | "warning" | "danger" | "accent";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone = "accent", alert, children }: { tone?: Tone; alert?: boolean; children: ComponentChildren }) {
  const Icon = tone === "danger" ? CircleAlert : tone === "warning" ? TriangleAlert : Info;
  return (
    <div class={`notice ${tone}`} role={alert ? "alert" : undefined}>
      <Icon />
      <div class="grow">{children}</div>
    </div>
  );
}
