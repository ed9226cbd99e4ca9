import { useState } from "preact/hooks";
import { type Schema, api, sure } from "../api/client";
import { t } from "../language";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form, Select, TextArea } from "../ui/form";
import { toast } from "../ui/toast";
import { paramsOf } from "./DomainSteps";

type Page = Schema<"DomainPage"> | null;

export const pageNames = [
  ["root", t("Home page")],
  ["not_found", t("Unknown link")],
  ["expired", t("Expired link")],
] as const;

const ways = { redirect: t("Redirect"), message: t("Your own message") };

const standardOf = (name: string) => (name === "root" ? t("Leads to this dashboard") : t("Jaunt's own page"));

export const describePage = (name: string, page: Page) => (page ? page.url || page.title || ways.message : standardOf(name));

const isSame = (a: Page, b: Page) => (["url", "title", "text"] as const).every((part) => (a?.[part] ?? "") === (b?.[part] ?? ""));

export function DomainPages({ domain, onSaved, onClose }: { domain: Schema<"Domain">; onSaved: () => void; onClose: () => void }) {
  const save = async (value: (name: string) => string) => {
    const read = (name: string): Page => {
      const way = value(`${name}.way`);
      if (way === "standard") return null;
      return way === "redirect" ? { url: value(name) } : { title: value(name), text: value(`${name}.text`) };
    };
    const body = Object.fromEntries(pageNames.flatMap(([name]) => (isSame(read(name), domain[name]) ? [] : [[name, read(name)]])));
    await sure(api.PATCH("/domains/{host}", { params: paramsOf(domain), body }));
    onClose();
    onSaved();
    toast(t("Saved"));
  };
  return (
    <Dialog title={t("Pages of {name}", { name: domain.host })} onClose={onClose}>
      <Form onSubmit={save}>
        <p class="soft">{t("What visitors get when there is no link to follow.")}</p>
        {pageNames.map(([name, label]) => (
          <PageFields key={name} name={name} label={label} page={domain[name]} />
        ))}
        <Actions label={t("Save")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}

/** A refusal names only the page, so its URL or its title has that name. */
function PageFields({ name, label, page }: { name: string; label: string; page: Page }) {
  const [way, setWay] = useState(page ? (page.url ? "redirect" : "message") : "standard");
  return (
    <fieldset class="stack tight" aria-label={label}>
      <Select label={label} name={`${name}.way`} value={way} onValue={setWay} options={{ standard: standardOf(name), ...ways }} />
      {way === "redirect" && (
        <Field bare label={t("URL")} name={name} initial={page?.url} required inputMode="url" placeholder="https://example.com/" />
      )}
      {way === "message" && (
        <>
          <Field label={t("Title")} name={name} initial={page?.title} required />
          <TextArea label={t("Text")} name={`${name}.text`} initial={page?.text} rows={2} />
        </>
      )}
    </fieldset>
  );
}
