import { Ellipsis } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Schema } from "../api/client";
import { t } from "../language";
import { Copyable } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { formatMoment } from "../ui/format";
import { Badge, Notice, type Tone } from "../ui/layout";
import { Menu } from "../ui/menu";

export type States = Record<string, [Tone, string]>;

export function StateBadge({ of, state }: { of: States; state: string }) {
  const [tone, label] = of[state] ?? ["plain", state];
  return <Badge tone={tone}>{label}</Badge>;
}

export function RowMenu({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <Menu label={t("Actions for {name}", { name })} class="ghost icon small" button={<Ellipsis />}>
      {children}
    </Menu>
  );
}

export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="fact-grid">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface SecretProps {
  title: string;
  secret: string;
  onClose: () => void;
  children?: ComponentChildren;
}

export function SecretDialog({ title, secret, onClose, children }: SecretProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Copyable text={secret} />
      <Notice tone="warning">{t("Copy it now. It is not shown again.")}</Notice>
      <div class="actions">
        <button class="primary" onClick={onClose}>
          {t("Done")}
        </button>
      </div>
    </Dialog>
  );
}

/** An invitation or a reset that was not mailed. */
export function HandOver({ link, ...dialog }: { link: Schema<"OneTimeLink"> } & Omit<SecretProps, "secret">) {
  return (
    <SecretDialog {...dialog} secret={link.url ?? ""}>
      {link.mail_error && <Notice tone="danger">{t("The mail could not be sent: {cause}", { cause: link.mail_error })}</Notice>}
      <p>{t("Send this link yourself. Whoever has it can use it once, until {time}.", { time: formatMoment(link.expires_at) })}</p>
      {dialog.children}
    </SecretDialog>
  );
}
