import { useState } from "preact/hooks";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { useDiscardGuard } from "../ui/discard";
import { Actions, Form } from "../ui/form";
import { Notice } from "../ui/layout";
import { type Draft, copyOf } from "./draft";
import type { Link } from "./link";
import { LinkForm } from "./LinkForm";

interface DuplicateProps {
  original: Link;
  domains: string[];
  create: (draft: Draft) => Promise<void>;
  onClose: () => void;
}

/** It has a draft of its own, so that the original's rules never pass to the next link that is pasted. */
export function DuplicateDialog({ original, domains, create, onClose }: DuplicateProps) {
  const [copy] = useState(() => copyOf(original));
  const [draft, setDraft] = useState(copy);
  const [close, question] = useDiscardGuard(JSON.stringify(draft) !== JSON.stringify(copy), onClose);
  return (
    <>
      <Dialog wide title={t("New link")} onClose={close}>
        <Form onSubmit={() => create(draft).then(onClose)} class="stack link-form">
          {original.has_password && !draft.password && (
            <Notice tone="warning">{t("The password is not copied. Type one below, or this link will have none.")}</Notice>
          )}
          <LinkForm draft={draft} change={(changes) => setDraft((before) => ({ ...before, ...changes }))} domains={domains} />
          <Actions label={t("Shorten")} onCancel={close} />
        </Form>
      </Dialog>
      {question}
    </>
  );
}
