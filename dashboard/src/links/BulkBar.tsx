import { Archive, ArchiveRestore, CalendarClock, Pause, Play, Tag, Trash2, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { boot } from "../boot";
import { t } from "../language";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Actions, Form } from "../ui/form";
import { type Action, actions } from "./actions";
import { expiryOf } from "./draft";
import { type Expiry, ExpiryField } from "./ExpiryField";
import type { Link } from "./link";
import { TagsField } from "./TagsField";

type Act = (action: Action, links: Link[]) => Promise<void>;

/** The actions that need no more than a press, with those of the links that each would change. */
export function simpleActions(links: Link[]) {
  const live = links.filter((link) => link.status !== "deleted");
  return [
    { label: t("Pause"), icon: Pause, action: actions.pause, links: live.filter((link) => !link.paused) },
    { label: t("Resume"), icon: Play, action: actions.resume, links: live.filter((link) => link.paused) },
    { label: t("Archive"), icon: Archive, action: actions.archive, links: live.filter((link) => !link.archived) },
    { label: t("Unarchive"), icon: ArchiveRestore, action: actions.unarchive, links: live.filter((link) => link.archived) },
    { label: t("Delete"), icon: Trash2, action: actions.remove, links: live },
    { label: t("Restore"), icon: Undo2, action: actions.restore, links: links.filter((link) => link.status === "deleted") },
  ].filter((offer) => offer.links.length > 0);
}

export function BulkBar({ selected, act }: { selected: Link[]; act: Act }) {
  const [asking, setAsking] = useState<"tags" | "expiry">();
  const live = selected.filter((link) => link.status !== "deleted");
  const dialog = { links: live, act, onClose: () => setAsking(undefined) };
  return (
    <div class="row wrap" role="group" aria-label={t("Actions for the selected links")}>
      {live.length > 0 && (
        <>
          <Button class="small" onPress={() => setAsking("tags")}>
            <Tag /> {t("Tags")}
          </Button>
          <Button class="small" onPress={() => setAsking("expiry")}>
            <CalendarClock /> {t("Expiry")}
          </Button>
        </>
      )}
      {simpleActions(selected).map(({ label, icon: Icon, action, links }) => (
        <Button key={label} class={action === actions.remove ? "small danger" : "small"} onPress={() => act(action, links)}>
          <Icon /> {label}
        </Button>
      ))}
      {asking === "tags" && <TagsDialog {...dialog} />}
      {asking === "expiry" && <ExpiryDialog {...dialog} />}
    </div>
  );
}

interface BulkDialogProps {
  links: Link[];
  act: Act;
  onClose: () => void;
}

function TagsDialog({ links, act, onClose }: BulkDialogProps) {
  const shared = (links[0]?.tags ?? []).filter((tag) => links.every((link) => link.tags?.includes(tag)));
  const [tags, setTags] = useState(shared);
  const save = async () => {
    await act(
      actions.tag(
        tags,
        shared.filter((tag) => !tags.includes(tag)),
      ),
      links,
    );
    onClose();
  };
  return (
    <Dialog title={t("Tags")} onClose={onClose}>
      <Form onSubmit={save}>
        <p class="soft">{t("These are the tags that all selected links have. Their other tags stay.")}</p>
        <TagsField values={tags} onValues={setTags} />
        <Actions label={t("Save")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

function ExpiryDialog({ links, act, onClose }: BulkDialogProps) {
  const [expiry, setExpiry] = useState<Expiry>({ expiry: boot.maxExpiry === 0 ? "never" : "date", expiresAt: "" });
  const save = async () => {
    await act(actions.expire(expiryOf(expiry) ?? null), links);
    onClose();
  };
  return (
    <Dialog title={t("Expiry")} onClose={onClose}>
      <Form onSubmit={save}>
        <ExpiryField value={expiry} change={(changes) => setExpiry({ ...expiry, ...changes })} />
        <Actions label={t("Save")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
