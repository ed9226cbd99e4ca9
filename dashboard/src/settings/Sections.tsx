import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { NotFound } from "../shell/NotFound";
import { Heading, Tabs } from "../ui/layout";

export interface Section {
  name: string;
  label: string;
  icon: LucideIcon;
  content: ComponentChildren;
}

interface SectionsProps {
  title: string;
  sections: Section[];
  /** By default, the first. */
  current?: string;
  at: (name: string) => string;
}

export function Sections({ title, sections, current = sections[0]?.name, at }: SectionsProps) {
  const shown = sections.find(({ name }) => name === current);
  if (!shown) return <NotFound />;
  return (
    <>
      <Heading title={title} />
      <div class="with-side side-sections">
        <Tabs side label={title} tabs={sections.map((section) => ({ ...section, href: at(section.name), current: section === shown }))} />
        <div key={shown.name} class="stack">
          {shown.content}
        </div>
      </div>
    </>
  );
}
