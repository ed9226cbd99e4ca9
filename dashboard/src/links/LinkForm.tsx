import type { ComponentChildren } from "preact";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Field } from "../ui/form";
import type { Drafting } from "./draft";
import { Essentials } from "./Essentials";
import type { Link } from "./link";
import { Options } from "./Options";
import { TagsField } from "./TagsField";
import { URLField } from "./URLField";

/** All that a link can have. Its children are further sections. */
export function LinkForm({
  domains,
  link,
  children,
  ...drafting
}: Drafting & { domains: string[]; link?: Link; children?: ComponentChildren }) {
  const { draft, change } = drafting;
  return (
    <div>
      <fieldset class="stack" disabled={!useHere().canEdit}>
        <URLField
          label={t("Destination")}
          name="url"
          required
          autofocus
          hint={draft.variants.length > 0 && t("While the A/B test runs, visitors go to its variants instead.")}
          value={draft.url}
          onValue={(url) => change({ url })}
        />
        <Essentials {...drafting} domains={domains} link={link} />
        <div class="columns">
          <Field label={t("Title")} name="title" value={draft.title} onValue={(title) => change({ title })} />
          <TagsField values={draft.tags} onValues={(tags) => change({ tags })} />
        </div>
        <div>
          <Options {...drafting} link={link} />
        </div>
      </fieldset>
      {children}
    </div>
  );
}
