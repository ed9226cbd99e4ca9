import { Check, Copy } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../language";
import { copy } from "./clipboard";
import { attempt, toast } from "./toast";

interface ButtonProps {
  onPress: () => unknown;
  /** Such as "primary", "danger", "ghost", "small" or "icon". */
  class?: string;
  /** Names a button that has only an icon. */
  label?: string;
  children: ComponentChildren;
}

/** Runs a call once at a time, and shows its failure as a toast. */
export function Button({ onPress, class: classes, label, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const press = async () => {
    if (busy) return;
    setBusy(true);
    await attempt(onPress);
    setBusy(false);
  };
  return (
    <button type="button" class={classes} aria-label={label} title={label} aria-busy={busy} onClick={press}>
      {children}
    </button>
  );
}

export function CopyButton({ text, label = t("Copy") }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  const press = async () => {
    const done = await copy(text);
    setCopied(done);
    toast(done ? t("Copied") : t("The browser did not let this page copy."));
  };
  return (
    <Button class="ghost icon small" label={label} onPress={press}>
      {copied ? <Check /> : <Copy />}
    </Button>
  );
}

/** A text to take elsewhere, such as a new key or a DNS value. */
export function Copyable({ text }: { text: string }) {
  return (
    <span class="copyable">
      <code>{text}</code>
      <CopyButton text={text} />
    </span>
  );
}
