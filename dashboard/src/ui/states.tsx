import { CloudOff, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Loaded, Pages } from "../api/load";
import { t } from "../language";
import { href } from "../shell/router";
import { Button } from "./button";

interface EmptyProps {
  title: string;
  text?: ComponentChildren;
  icon?: LucideIcon;
  children?: ComponentChildren;
}

export function Empty({ title, text, icon: Icon, children }: EmptyProps) {
  return (
    <div class="empty">
      {Icon && <Icon />}
      <strong>{title}</strong>
      {text && <p class="soft">{text}</p>}
      {children}
    </div>
  );
}

export function Loading({ rows = 3 }: { rows?: number }) {
  return (
    <div class="loading" role="progressbar" aria-label={t("Loading")}>
      {Array.from({ length: rows }, (_, i) => (
        <div key={i} />
      ))}
    </div>
  );
}

/** It opens in another tab, so that this one keeps what was typed. */
export function SignInAgain() {
  return (
    <a href={href("sign-in")} target="_blank">
      {t("Sign in again in another tab")}
    </a>
  );
}

export function Failure({ of }: { of: Pick<Loaded<never>, "failure" | "reload"> }) {
  return (
    <div role="alert">
      <Empty icon={CloudOff} title={t("This could not be loaded")} text={of.failure?.message}>
        {of.failure?.status === 401 && <SignInAgain />}
        <button onClick={of.reload}>{t("Try again")}</button>
      </Empty>
    </div>
  );
}

interface AwaitProps<T> {
  of: Loaded<T> | (Loaded<T> & Pick<Pages<never>, "more">);
  /** Stands in for a list without items. */
  empty?: ComponentChildren;
  children: (data: T) => ComponentChildren;
}

/** Shows what has loaded, or its loading, failed or empty state. A list of pages gets its More button. */
export function Await<T>({ of, empty, children }: AwaitProps<T>) {
  if (of.failure) return <Failure of={of} />;
  if (of.data === undefined) return <Loading />;
  const more = "more" in of ? of.more : undefined;
  return (
    <div class="awaited" aria-busy={of.busy}>
      {Array.isArray(of.data) && of.data.length === 0 && empty && !more ? empty : children(of.data)}
      <More of={{ more }} />
    </div>
  );
}

export function More({ of }: { of: Pick<Pages<never>, "more"> }) {
  if (!of.more) return null;
  return (
    <Button class="more" onPress={of.more}>
      {t("Show more")}
    </Button>
  );
}
