import { Check, QrCode, SlidersHorizontal } from "lucide-preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { t } from "../language";
import { CarefulCopy, ProvisionalNotice } from "../regions/Provisional";
import { useSettledLink } from "../regions/settling";
import { useHere } from "../shell/space";
import { Button } from "../ui/button";
import { copyWhenReady } from "../ui/clipboard";
import { Dialog } from "../ui/dialog";
import { Actions, Form, Submit } from "../ui/form";
import { formatDate } from "../ui/format";
import { isSpokenFor, useShortcuts } from "../ui/keys";
import { Badge } from "../ui/layout";
import { type Draft, countSet, newLinkOf } from "./draft";
import { DuplicateDialog } from "./DuplicateDialog";
import { Essentials } from "./Essentials";
import { type Link, shortName, statuses } from "./link";
import { LinkForm } from "./LinkForm";
import { blankOf, outOfSight, useNewDraft } from "./newDraft";
import { URLField } from "./URLField";

interface ComposerProps {
  domains: string[];
  /** What the bookmarklet has sent. */
  prefill: Pick<Draft, "url" | "title">;
  /** The link that is being duplicated. */
  original?: Link;
  onDuplicated: () => void;
  onMade: (link: Link) => void;
  onQR: (link: Link) => void;
}

export function Composer({ domains, prefill, original, onDuplicated, onMade, onQR }: ComposerProps) {
  const { id } = useHere();
  const { forget, ...drafting } = useNewDraft(id, prefill);
  const { draft, change } = drafting;
  // The dialog with all options shows the same draft, so closing it loses nothing.
  const [expanded, setExpanded] = useState(false);
  const [made, setMade] = useState<{ link: Link; copied: boolean }>();
  const latest = useSettledLink(made?.link);
  const box = useRef<HTMLElement>(null);
  const input = useCallback(() => box.current?.querySelector<HTMLInputElement>("[name=url]"), []);
  useShortcuts({ c: () => input()?.focus() });
  useEffect(() => {
    // On a phone, the keyboard would cover the list.
    if (matchMedia("(pointer: fine)").matches) input()?.focus();
    // Moving the focus before the browser pastes makes the text land there, in place of an earlier URL.
    const catchPaste = (event: ClipboardEvent) => {
      if (isSpokenFor(event)) return;
      input()?.focus();
      input()?.select();
    };
    addEventListener("paste", catchPaste);
    return () => removeEventListener("paste", catchPaste);
  }, [input]);

  // Sending the same link again after a lost answer must not make it twice.
  const attempt = useRef<{ typed: string; body: Schema<"NewLink">; key: string }>();
  const create = async (sent: Draft) => {
    const typed = JSON.stringify(sent);
    if (attempt.current?.typed !== typed)
      attempt.current = { typed, body: newLinkOf(sent, id), key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const { body, key } = attempt.current;
    const creating = sure(api.POST("/links", { body, params: { header: { "Idempotency-Key": key } } }));
    // A code that may still be lost is copied only after a warning.
    const copying = copyWhenReady(creating.then((link) => (link.provisional ? Promise.reject(new Error("provisional")) : link.short_url)));
    const link = await creating;
    attempt.current = undefined;
    setMade({ link, copied: false });
    onMade(link);
    void copying.then((copied) => setMade((shown) => (shown?.link === link ? { link, copied } : shown)));
  };
  const submit = async () => {
    // A URL that is pasted before the answer has come must not join this one.
    const field = input();
    if (field === document.activeElement) field?.select();
    try {
      await create(draft);
    } finally {
      field?.setSelectionRange(field.value.length, field.value.length);
    }
    forget(draft);
    setExpanded(false);
  };
  const set = countSet(draft, outOfSight);
  return (
    <section ref={box} class="card link-composer" aria-label={t("New link")}>
      <Form onSubmit={submit}>
        <div class="link-paste">
          <URLField
            label={t("Destination")}
            bare
            name="url"
            required
            placeholder={t("Paste a long URL and press Enter")}
            value={draft.url}
            onValue={(url) => change({ url })}
          />
          <Submit>{t("Shorten")}</Submit>
          <Button onPress={() => setExpanded(true)}>
            <SlidersHorizontal /> {t("All options")} {set > 0 && <Badge tone="accent">{set}</Badge>}
          </Button>
          {set > 0 && (
            <Button class="ghost" onPress={() => change(blankOf(outOfSight))}>
              {t("Clear the options")}
            </Button>
          )}
        </div>
        <Essentials {...drafting} domains={domains} made={latest} />
      </Form>
      <div role="status">{made && latest && <Made link={latest} copied={made.copied} onQR={onQR} />}</div>
      {latest?.provisional && <ProvisionalNotice of="code" />}
      {expanded && (
        <Dialog wide title={t("New link")} onClose={() => setExpanded(false)}>
          <Form onSubmit={submit} class="stack link-form">
            <LinkForm {...drafting} domains={domains} />
            <Actions label={t("Shorten")} onCancel={() => setExpanded(false)} />
          </Form>
        </Dialog>
      )}
      {original && <DuplicateDialog original={original} domains={domains} create={create} onClose={onDuplicated} />}
    </section>
  );
}

function Made({ link, copied, onQR }: { link: Link; copied: boolean; onQR: (link: Link) => void }) {
  return (
    <div class="notice good link-made">
      <Check />
      <div class="grow">
        <strong>{shortName(link)}</strong>{" "}
        {link.status !== "active" && <Badge tone={statuses[link.status]?.tone}>{statuses[link.status]?.label}</Badge>}
        <p class="soft">
          {copied && t("Copied to the clipboard.")}{" "}
          {link.expires_at ? t("It expires on {date}.", { date: formatDate(link.expires_at) }) : t("It never expires.")}{" "}
          {link.warnings?.join(" ")}
        </p>
      </div>
      <CarefulCopy of="code" provisional={link.provisional} text={link.short_url} label={t("Copy the short link")} />
      <Button class="ghost icon small" label={t("QR code")} onPress={() => onQR(link)}>
        <QrCode />
      </Button>
    </div>
  );
}
