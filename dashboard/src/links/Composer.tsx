import { Check, QrCode, SlidersHorizontal } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Button, CopyButton } from "../ui/button";
import { copyWhenReady } from "../ui/clipboard";
import { Dialog } from "../ui/dialog";
import { Actions, Form, Submit } from "../ui/form";
import { formatDate } from "../ui/format";
import { isSpokenFor, useShortcuts } from "../ui/keys";
import { Badge } from "../ui/layout";
import { type Draft, type Drafting, blank, countSet, newLinkOf } from "./draft";
import { Essentials } from "./Essentials";
import { type Link, shortName, statuses } from "./link";
import { LinkForm } from "./LinkForm";
import { URLField } from "./URLField";

const inSight: (keyof Draft)[] = ["url", "domain", "code", "expiry", "expiresAt"];
const outOfSight = (Object.keys(blank) as (keyof Draft)[]).filter((name) => !inSight.includes(name));

interface ComposerProps extends Drafting {
  domains: string[];
  /** Whether the dialog with all options is open. It shows the same draft, so closing it loses nothing. */
  expanded: boolean;
  onExpand: (open: boolean) => void;
  onMade: (link: Link) => void;
  onQR: (link: Link) => void;
}

export function Composer({ domains, expanded, onExpand, onMade, onQR, ...drafting }: ComposerProps) {
  const { draft, change } = drafting;
  const { id } = useHere();
  const [made, setMade] = useState<{ link: Link; copied: boolean }>();
  const box = useRef<HTMLElement>(null);
  const focus = () => box.current?.querySelector<HTMLElement>("[name=url]")?.focus();
  useShortcuts({ c: focus });
  useEffect(() => {
    // On a phone, the keyboard would cover the list.
    if (matchMedia("(pointer: fine)").matches) focus();
    // Moving the focus before the browser pastes makes the text land there.
    const catchPaste = (event: ClipboardEvent) => isSpokenFor(event) || focus();
    addEventListener("paste", catchPaste);
    return () => removeEventListener("paste", catchPaste);
  }, []);

  // Sending the same link again after a lost answer must not make it twice.
  const attempt = useRef({ body: "", key: "" });
  const create = async () => {
    const body = newLinkOf(draft, id);
    if (attempt.current.body !== JSON.stringify(body))
      attempt.current = { body: JSON.stringify(body), key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const creating = sure(api.POST("/links", { body, params: { header: { "Idempotency-Key": attempt.current.key } } }));
    const copying = copyWhenReady(creating.then((link) => link.short_url));
    const link = await creating;
    attempt.current.body = "";
    change({ ...blank, domain: draft.domain });
    onExpand(false);
    setMade({ link, copied: false });
    onMade(link);
    void copying.then((copied) => setMade((shown) => (shown?.link === link ? { link, copied } : shown)));
  };
  const set = countSet(draft, outOfSight);
  return (
    <section ref={box} class="card link-composer" aria-label={t("New link")}>
      <Form onSubmit={create}>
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
          <Button onPress={() => onExpand(true)}>
            <SlidersHorizontal /> {t("All options")} {set > 0 && <Badge tone="accent">{set}</Badge>}
          </Button>
        </div>
        <Essentials {...drafting} domains={domains} made={made?.link} />
      </Form>
      <div role="status">{made && <Made {...made} onQR={onQR} />}</div>
      {expanded && (
        <Dialog wide title={t("New link")} onClose={() => onExpand(false)}>
          <Form onSubmit={create} class="stack link-form">
            <LinkForm {...drafting} domains={domains} />
            <Actions label={t("Shorten")} onCancel={() => onExpand(false)} />
          </Form>
        </Dialog>
      )}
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
      <CopyButton text={link.short_url} label={t("Copy the short link")} />
      <Button class="ghost icon small" label={t("QR code")} onPress={() => onQR(link)}>
        <QrCode />
      </Button>
    </div>
  );
}
