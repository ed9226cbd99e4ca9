import { Plus, Trash2 } from "lucide-preact";
import { locale, t } from "../language";
import { Button } from "../ui/button";
import { Field } from "../ui/form";
import type { DraftVariant, Drafting } from "./draft";
import { changedAt } from "./lists";
import { URLField } from "./URLField";

const percent = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 });

function next(variants: DraftVariant[], url = ""): DraftVariant {
  const name = [..."abcdefghijklmnopqrstuvwxyz"].find((letter) => variants.every((variant) => variant.name !== letter));
  return { name: name ?? "", url, weight: "50" };
}

export function Variants({ draft: { variants, url }, change }: Drafting) {
  const total = variants.reduce((sum, variant) => sum + Number(variant.weight), 0);
  const add = () => {
    const present = variants.length > 0 ? variants : [next([], url)];
    change({ variants: [...present, next(present)] });
  };
  return (
    <>
      <p class="soft">{t("Share visitors among destinations by weight. Each visitor keeps the same one.")}</p>
      {variants.map((variant, i) => {
        const bind = (part: keyof DraftVariant) => ({
          name: `variants.${i}.${part}`,
          required: true,
          value: variant[part],
          onValue: (value: string) => change({ variants: changedAt(variants, i, { [part]: value }) }),
        });
        return (
          <div key={i} class="link-variant" role="group" aria-label={t("Variant {number}", { number: i + 1 })}>
            <Field label={t("Name")} autocapitalize="none" {...bind("name")} />
            <URLField label={t("Destination")} class="link-variant-url" {...bind("url")} />
            <Field label={t("Weight")} type="number" min={0} {...bind("weight")} />
            <output>{percent.format(Number(variant.weight) / total || 0)}</output>
            <Button class="ghost icon" label={t("Remove the variant")} onPress={() => change({ variants: variants.toSpliced(i, 1) })}>
              <Trash2 />
            </Button>
          </div>
        );
      })}
      <div>
        <Button onPress={add}>
          <Plus /> {variants.length > 0 ? t("Add a variant") : t("Start a test")}
        </Button>
      </div>
    </>
  );
}
