import { useState } from "preact/hooks";
import { type Refusal, invalid, refusalOf } from "../api/refusal";
import { t } from "../language";
import { useDomains } from "../links/domains";
import { URLField } from "../links/URLField";
import { useHere } from "../shell/space";
import { Actions, Field, Form, Select } from "../ui/form";
import { Card } from "../ui/layout";
import { products } from "./formats";
import { type Choices, DomainOptions, FileOptions, type Found, noFileOptions } from "./ImportOptions";
import { ImportSummary, type Summary } from "./ImportSummary";
import { FileField } from "./inputs";
import { type Mode, type Work, useRunner } from "./run";
import { RunCard } from "./RunCard";
import { routeOf } from "./send";
import { asQuestion, valuesIn, worksheetsIn } from "./wording";

function asParameter(pairs: [string, string][]): string {
  const given = pairs.map((pair) => pair.map((text) => text.trim())).filter((pair) => pair.every(Boolean));
  return given.length > 0 ? JSON.stringify(Object.fromEntries(given)) : "";
}

/** The field whose column a refusal is about: the one with the header that it quotes, or else the one that it names. */
function columnAtFault({ detail }: Refusal, columns: Choices["columns"]): string {
  const named = /--column (\w+)=/.exec(detail)?.[1];
  return named ?? Object.keys(columns).find((field) => columns[field]?.trim() === valuesIn(detail)[0]) ?? "url";
}

const noneFound: Found = { headers: [], worksheets: [] };

export function Import() {
  const { id: space } = useHere();
  const domains = useDomains(space);
  const runner = useRunner<Summary>();
  const [form, setForm] = useState({ product: "", url: "", key: "", file: undefined as File | undefined });
  const [choices, setChoices] = useState<Choices>({ fileOptions: noFileOptions, columns: {}, domain: "", mapped: [] });
  const [found, setFound] = useState(noneFound);
  const { product, url, key, file } = form;
  const setSource = (changes: Partial<typeof form>) => {
    setForm({ ...form, ...changes });
    setFound(noneFound);
    runner.clear();
  };
  const change = (changes: Partial<Choices>) => {
    setChoices({ ...choices, ...changes });
    runner.clear();
  };
  const choose = (chosen: File) => {
    // The answers about one file would misread another. One of the same name has only been mended.
    if (file && chosen.name !== file.name) change({ fileOptions: noFileOptions, columns: {} });
    setSource({ file: chosen });
  };

  const workOf = (mode: Mode): Work => {
    const target = {
      space,
      domain: choices.domain,
      map_domain: asParameter(choices.mapped.map(({ from, to }) => [from, to])),
      dry_run: mode === "check",
      verify: mode === "verify",
    };
    if (product)
      return { mode, address: routeOf("/imports/live", target), body: JSON.stringify({ product, url: url.trim(), key: key.trim() }) };
    const columns = asParameter(Object.entries(choices.columns));
    return { mode, address: routeOf("/imports", { ...target, ...choices.fileOptions, columns }), file };
  };
  const check = async () => {
    if (!product && !file) throw invalid("file", t("Choose a file first."));
    try {
      await runner.submit(workOf("check"));
    } catch (error) {
      const refusal = refusalOf(error);
      if (refusal.field === "worksheet") setFound({ ...found, worksheets: worksheetsIn(refusal) });
      if (!/^columns?$/.test(refusal.field)) throw asQuestion(refusal);
      setFound({ ...found, headers: valuesIn(refusal.detail.split(" has ").at(-1) ?? "") });
      throw asQuestion(refusal, `columns.${columnAtFault(refusal, choices.columns)}`);
    }
  };
  const start = (mode: Mode) => runner.start(workOf(mode));

  const sources = Object.entries(products).map(([value, name]): [string, string] => [value, t("A running {name}", { name })]);
  return (
    <>
      <Card title={t("Import links")} text={t("Codes, titles, tags, dates and click counts are kept. No link here is ever overwritten.")}>
        <Form onSubmit={check}>
          <fieldset class="stack" disabled={runner.running}>
            <Select
              label={t("From")}
              options={[["", t("A file")], ...sources]}
              value={product}
              onValue={(to) => setSource({ product: to })}
            />
            {product ? (
              <div class="columns">
                <URLField label={t("Its address")} name="url" required value={url} onValue={(text) => setSource({ url: text })} />
                <Field
                  label={product === "yourls" ? t("Its signature token") : t("Its API key")}
                  name="key"
                  type="password"
                  required
                  autocomplete="off"
                  hint={t("It is not stored.")}
                  value={key}
                  onValue={(text) => setSource({ key: text })}
                />
              </div>
            ) : (
              <FileField
                hint={t(
                  "An export of Bitly, Dub, Shlink, YOURLS, Kutt, Sink, golink or Jaunt, any CSV, xlsx or JSON file, or a list of URLs.",
                )}
                file={file}
                onFile={choose}
              />
            )}
            <div>
              {!product && <FileOptions choices={choices} change={change} found={found} />}
              <DomainOptions choices={choices} change={change} domains={domains} />
            </div>
            {!runner.run?.answer.summary && <Actions label={t("Check")} />}
          </fieldset>
        </Form>
      </Card>
      <RunCard runner={runner} title={t("Import")} onAgain={start}>
        {(summary, mode) => <ImportSummary summary={summary} mode={mode} onStart={start} />}
      </RunCard>
    </>
  );
}
