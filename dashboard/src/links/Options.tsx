import {
  CalendarClock,
  ChevronDown,
  Image,
  Lock,
  type LucideIcon,
  Megaphone,
  Route,
  SlidersHorizontal,
  Split,
  WandSparkles,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { plural, t } from "../language";
import { useHere } from "../shell/space";
import { Button } from "../ui/button";
import { Checkbox, Field, Select, TextArea } from "../ui/form";
import { Badge } from "../ui/layout";
import { Campaign, countCampaign } from "./Campaign";
import { type Draft, type Drafting, countSet } from "./draft";
import type { Link } from "./link";
import { RuleBuilder } from "./RuleBuilder";
import { RuleTester } from "./RuleTester";
import { latestLocal } from "./time";
import { URLField } from "./URLField";
import { Variants } from "./Variants";

type KeysOf<Value> = { [Name in keyof Draft]: Draft[Name] extends Value ? Name : never }[keyof Draft];

/** Ties an input to a part of the draft, and to the API's name for it. */
function binders({ draft, change }: Drafting) {
  return {
    text: (part: KeysOf<string>, name: string) => ({ name, value: draft[part], onValue: (value: string) => change({ [part]: value }) }),
    flag: (part: KeysOf<boolean>, name: string) => ({ name, checked: draft[part], onValue: (value: boolean) => change({ [part]: value }) }),
  };
}

interface SectionProps {
  title: string;
  icon: LucideIcon;
  /** How many of its settings are in use. */
  set?: number;
  /** Opens it. It then stays open until the user closes it. */
  wanted?: boolean;
  onOpen?: () => void;
  children: ComponentChildren;
}

export function Section({ title, icon: Icon, set = 0, wanted, onOpen, children }: SectionProps) {
  const box = useRef<HTMLDetailsElement>(null);
  useEffect(() => void (wanted && box.current?.setAttribute("open", "")), [wanted]);
  return (
    <details ref={box} class="link-section" onToggle={(event) => event.currentTarget.open && onOpen?.()}>
      <summary>
        <Icon /> <span class="grow">{title}</span>
        {set > 0 && <Badge tone="accent">{t("{count} set", { count: set })}</Badge>}
        <ChevronDown />
      </summary>
      <div class="stack">{children}</div>
    </details>
  );
}

interface OptionsProps extends Drafting {
  link?: Link;
  /** The options are for many links, so those that need the one destination are left out. */
  many?: boolean;
}

/** Every option that most links do without, each group closed until it is wanted. */
export function Options({ link, many, ...drafting }: OptionsProps) {
  const { draft, change } = drafting;
  const { text, flag } = binders(drafting);
  const { canEdit } = useHere();
  const left = link?.clicks_left ?? undefined;
  return (
    <>
      {!many && (
        <Section title={t("UTM campaign")} icon={Megaphone} set={countCampaign(draft.url)}>
          <Campaign {...drafting} />
        </Section>
      )}
      <Section title={t("Targeting rules")} icon={Route} set={draft.rules.length}>
        <RuleBuilder {...drafting} />
        {canEdit && !many && draft.rules.length > 0 && <RuleTester draft={draft} />}
      </Section>
      {!many && (
        <Section title={t("A/B test")} icon={Split} set={draft.variants.length}>
          <Variants {...drafting} />
        </Section>
      )}
      <Section title={t("Schedule and limit")} icon={CalendarClock} set={countSet(draft, ["startsAt", "maxClicks", "expiredURL"])}>
        <div class="columns">
          <Field
            label={t("Starts")}
            type="datetime-local"
            max={latestLocal}
            hint={t("Empty means now.")}
            {...text("startsAt", "starts_at")}
          />
          <Field
            label={t("Click limit")}
            type="number"
            min={1}
            hint={
              left === undefined ? t("With 1, it is a one-time link.") : plural(left, "{count} click is left.", "{count} clicks are left.")
            }
            {...text("maxClicks", "max_clicks")}
          />
        </div>
        <URLField label={t("Once it has ended, go to")} {...text("expiredURL", "expired_url")} />
      </Section>
      <Section
        title={t("Password and privacy")}
        icon={Lock}
        set={Number(draft.hasPassword || draft.password !== "") + Number(draft.private)}
      >
        <Field
          label={t("Password")}
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
          hint={
            draft.hasPassword ? t("It has a password. Type here to replace it.") : t("Visitors must type it. It cannot be shown again.")
          }
          {...text("password", "password")}
        />
        {draft.hasPassword && (
          <div>
            <Button class="small" onPress={() => change({ hasPassword: false, password: "" })}>
              {t("Remove the password")}
            </Button>
          </div>
        )}
        <Checkbox label={t("Private")} hint={t("Only members of this space can open it.")} {...flag("private", "private")} />
      </Section>
      <Section title={t("Social preview")} icon={Image} set={countSet(draft, ["previewTitle", "previewDescription", "previewImage"])}>
        <p class="soft">{t("What chats and feeds show, in place of the destination's own card.")}</p>
        <Field label={t("Preview title")} {...text("previewTitle", "preview.title")} />
        <TextArea label={t("Preview text")} rows={2} {...text("previewDescription", "preview.description")} />
        <URLField label={t("Address of an image")} {...text("previewImage", "preview.image")} />
      </Section>
      {!link && (
        <Section title={t("Random codes")} icon={WandSparkles} set={countSet(draft, ["length", "alphabet", "scheme", "reuse"])}>
          <div class="columns">
            <Field
              label={t("Length")}
              type="number"
              min={6}
              max={22}
              placeholder={draft.private ? "22" : "7"}
              {...text("length", "length")}
            />
            <Select
              label={t("Characters")}
              options={{ base62: t("Letters and digits"), readable: t("No look-alikes"), lowercase: t("Lower case") }}
              {...text("alphabet", "alphabet")}
            />
            <Select label={t("Made from")} options={{ sequence: t("Chance"), hash: t("The destination") }} {...text("scheme", "scheme")} />
          </div>
          <Checkbox label={t("Use an identical link if there is one")} {...flag("reuse", "reuse")} />
        </Section>
      )}
      <Section
        title={t("Advanced")}
        icon={SlidersHorizontal}
        set={countSet(draft, [
          "description",
          "source",
          "externalID",
          "redirectStatus",
          "cdnSeconds",
          "forwardQuery",
          "forwardPath",
          "paused",
          "archived",
        ])}
      >
        <TextArea label={t("Notes")} rows={2} hint={t("Visitors never see them.")} {...text("description", "description")} />
        <div class="columns link-pairs">
          <Field label={t("Channel")} hint={t("Recorded with each click, such as newsletter.")} {...text("source", "source")} />
          <Field label={t("External ID")} hint={t("Your own key, such as a recipient.")} {...text("externalID", "external_id")} />
          <Select
            label={t("Redirect")}
            options={[
              ["302", t("302, temporary")],
              ["301", t("301, permanent")],
              ["307", t("307, temporary, keeps the method")],
              ["308", t("308, permanent, keeps the method")],
            ]}
            {...text("redirectStatus", "redirect_status")}
          />
          <Field
            label={t("Seconds in a CDN")}
            type="number"
            min={0}
            hint={t("Clicks that a CDN answers are not counted.")}
            {...text("cdnSeconds", "cdn_seconds")}
          />
          <Checkbox
            label={t("Forward the query")}
            hint={t("What follows ? is added to the destination.")}
            {...flag("forwardQuery", "forward_query")}
          />
          <Checkbox
            label={t("Forward the path")}
            hint={t("What follows the code is added to the destination.")}
            {...flag("forwardPath", "forward_path")}
          />
          <Checkbox label={t("Paused")} hint={t("It does not open for now.")} {...flag("paused", "paused")} />
          <Checkbox label={t("Archived")} hint={t("It still works, but leaves the list.")} {...flag("archived", "archived")} />
        </div>
      </Section>
    </>
  );
}
