import { type Schema, api, sure } from "../api/client";
import { t } from "../language";
import { allPages } from "../settings/names";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { toast } from "../ui/toast";
import { verdictNames } from "./verdictTerms";

export const undoVerdict = (id: number) => sure(api.DELETE("/review/verdicts/{id}", { params: { path: { id } } }));

export async function standingBans(query: { verdict: "ban_space" | "ban_account"; space?: string }) {
  const all = await allPages((cursor) => sure(api.GET("/review/verdicts", { params: { query: { ...query, limit: 1000, cursor } } })));
  return all.filter((verdict) => !verdict.undone_at);
}

interface BanProps {
  name: string;
  /** A ban of a space or of an account. */
  ban: Schema<"NewVerdict">;
  onChange: () => void;
  onClose: () => void;
}

export function BanDialog({ name, ban, onChange, onClose }: BanProps) {
  const give = async (value: (name: string) => string) => {
    const { id, verdict } = await sure(api.POST("/review/verdicts", { body: { ...ban, note: value("note") } }));
    onClose();
    onChange();
    toast(verdictNames[verdict] ?? verdict, { undo: () => undoVerdict(id).then(onChange) });
  };
  return (
    <Dialog title={t("Ban {name}?", { name })} onClose={onClose}>
      <Form onSubmit={give}>
        <p>
          {ban.verdict === "ban_space"
            ? t("Every link of the space stops opening, and its members can only read. Lifting the ban restores everything.")
            : t(
                "Every link that the account made stops opening, in any space. It cannot sign in, and its keys stop. Lifting the ban restores its links and keys.",
              )}
        </p>
        <Field label={t("Note for administrators")} name="note" initial={ban.note} autofocus autocomplete="off" />
        <Actions danger label={t("Ban")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
