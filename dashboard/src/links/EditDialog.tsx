import { History as HistoryIcon } from "lucide-preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Dialog } from "../ui/dialog";
import { useDiscardGuard } from "../ui/discard";
import { Actions, Form } from "../ui/form";
import { formatDate } from "../ui/format";
import { Notice } from "../ui/layout";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";
import { type Draft, draftOf, patchOf } from "./draft";
import { History } from "./History";
import { type Link, addressOf, patchLink, shortName } from "./link";
import { LinkForm } from "./LinkForm";
import { Section } from "./Options";

interface EditProps {
  code: string;
  domain: string;
  onSaved: (link: Link) => void;
  onClose: () => void;
}

/** It reads the link afresh, since the list may be old. */
export function EditDialog({ code, domain, onSaved, onClose }: EditProps) {
  const { canEdit } = useHere();
  const loaded = useLoad(() => sure(api.GET("/links/{code}", addressOf({ code, domain }))), [code, domain]);
  const before = useMemo(() => loaded.data && draftOf(loaded.data), [loaded.data]);
  const [changes, setChanges] = useState<Partial<Draft>>({});
  const [wantsHistory, setWantsHistory] = useState(false);
  const draft = before && { ...before, ...changes };
  const unsaved = JSON.stringify(draft) !== JSON.stringify(before);
  const [close, question] = useDiscardGuard(unsaved, onClose);

  const ready = Boolean(before);
  // The dialog opens before its form is there. On a phone, the keyboard would cover it.
  useLayoutEffect(() => {
    if (ready && matchMedia("(pointer: fine)").matches) document.querySelector<HTMLElement>("dialog[open] [autofocus]")?.focus();
  }, [ready]);

  const form = (link: Link, draft: Draft, before: Draft) => {
    const save = async () => {
      const saved = await patchLink(link, patchOf(draft, before));
      toast([t("Saved."), ...(saved.warnings ?? [])].join(" "));
      onSaved(saved);
      onClose();
    };
    const restored = (now: Link) => {
      setChanges({});
      loaded.update(() => now);
      onSaved(now);
    };
    return (
      <Form onSubmit={save} class="stack link-form">
        {link.dead && (
          <Notice tone="warning">
            {t("{url} has not answered properly since {date}: {cause}", {
              url: link.dead.url,
              date: formatDate(link.dead.since),
              cause: link.dead.cause,
            })}
          </Notice>
        )}
        <LinkForm draft={draft} change={(more) => setChanges((earlier) => ({ ...earlier, ...more }))} domains={[]} link={link}>
          <Section title={t("History")} icon={HistoryIcon} onOpen={() => setWantsHistory(true)}>
            {wantsHistory && <History link={link} unsaved={unsaved} onRestored={restored} />}
          </Section>
        </LinkForm>
        {canEdit && <Actions label={t("Save")} onCancel={close} />}
      </Form>
    );
  };
  return (
    <>
      <Dialog wide title={loaded.data ? shortName(loaded.data) : code} onClose={close}>
        <Await of={loaded}>{(link) => draft && before && form(link, draft, before)}</Await>
      </Dialog>
      {question}
    </>
  );
}
