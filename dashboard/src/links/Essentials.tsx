import { Check } from "lucide-preact";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { describe } from "../api/refusal";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Field, Select, ownLabels } from "../ui/form";
import { useSettled } from "../ui/settled";
import type { Drafting } from "./draft";
import { ExpiryField } from "./ExpiryField";
import type { Link } from "./link";
import { QRPreview } from "./QRPreview";

interface EssentialsProps extends Drafting {
  /** The hosts that the space can use, the default one first. */
  domains: string[];
  /** The link that is being edited. */
  link?: Link;
  /** The link that has just been made, whose QR code shows until the next is begun. */
  made?: Link;
}

/** The short link with its availability and QR code, and the expiry. */
export function Essentials({ draft, change, domains, link, made }: EssentialsProps) {
  const { id: space } = useHere();
  const typed = draft.code.trim();
  const own = link && [link.code, ...link.aliases].includes(typed);
  const code = useSettled(own ? "" : typed);
  const domain = draft.domain || undefined;
  const asked = useLoad(
    async (signal) =>
      code ? { asked: code, ...(await sure(api.GET("/availability", { params: { query: { code, domain, space } }, signal }))) } : undefined,
    [code, domain, space],
  );
  const answer = !asked.busy && !own && asked.data?.asked === typed ? asked.data : undefined;

  const verdict = () => {
    if (!typed) return link ? undefined : t("Leave it empty for a random one.");
    if (own) return "\u00a0";
    if (!answer) return asked.failure?.message ?? t("Checking…");
    if (!answer.available) return <span class="problem">{describe(422, answer.code ?? "", answer.detail ?? "")}</span>;
    return (
      <span class="link-free">
        <Check /> {link ? t("Available. The old code keeps working.") : t("Available")}
      </span>
    );
  };
  const saved = own ? link : !typed && !draft.url ? made : undefined;
  const hosts = link ? [link.domain] : domains;
  return (
    <div class="link-essentials">
      <div class="link-address">
        <Select
          label={t("Domain")}
          name="domain"
          disabled={hosts.length < 2}
          value={domain ?? hosts[0]}
          options={ownLabels(hosts)}
          onValue={(host) => change({ domain: host })}
        />
        <Field
          label={t("Code")}
          name="code"
          required={Boolean(link)}
          placeholder={link ? undefined : t("Optional")}
          autocapitalize="none"
          autocomplete="off"
          spellcheck={false}
          hint={<span role="status">{verdict()}</span>}
          value={draft.code}
          onValue={(text) => change({ code: text })}
        />
      </div>
      <ExpiryField value={draft} change={change} isNew={!link} />
      <QRPreview
        shortURL={saved?.short_url ?? (answer?.available ? answer.short_url : undefined)}
        unsaved={!saved}
        provisional={saved?.provisional}
      />
    </div>
  );
}
