import { Copy, Hourglass } from "lucide-preact";
import { t } from "../language";
import { useDialog } from "../settings/hooks";
import { Button, CopyButton } from "../ui/button";
import { copy } from "../ui/clipboard";
import { Dialog } from "../ui/dialog";
import { Badge, Notice } from "../ui/layout";
import { toast } from "../ui/toast";

const explanations = {
  code: t(
    "Not every region has seen this code yet. If another gave it out first, this link gets a different one. Wait before you print or share it.",
  ),
  handle: t(
    "Not every region has seen this handle yet. If another gave it out first, this space gets a different one. Wait before you print or share it.",
  ),
};

interface Props {
  of: keyof typeof explanations;
}

export function ProvisionalBadge({ of }: Props) {
  return (
    <span title={explanations[of]}>
      <Badge tone="warning">
        <Hourglass /> {t("Provisional")}
      </Badge>
    </span>
  );
}

export function ProvisionalNotice({ of }: Props) {
  return (
    <Notice tone="warning">
      <ProvisionalBadge of={of} /> {explanations[of]}
    </Notice>
  );
}

/** Is a CopyButton that warns first while the address may still be lost. */
export function CarefulCopy({ of, provisional, text, label }: Props & { provisional: boolean; text: string; label: string }) {
  const [dialog, open] = useDialog();
  if (!provisional) return <CopyButton text={text} label={label} />;
  const ask = () =>
    open((close) => {
      const anyway = async () => {
        const done = await copy(text);
        close();
        toast(done ? t("Copied") : t("The browser did not let this page copy."));
      };
      return (
        <Dialog title={t("This address may still change")} onClose={close}>
          <p>{explanations[of]}</p>
          <div class="actions">
            <Button onPress={anyway}>{t("Copy anyway")}</Button>
            <Button class="primary" onPress={close}>
              {t("Wait")}
            </Button>
          </div>
        </Dialog>
      );
    });
  return (
    <>
      <Button class="ghost icon small" label={label} onPress={ask}>
        <Copy />
      </Button>
      {dialog}
    </>
  );
}
