import { FileCog, Megaphone } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLoad } from "../api/load";
import { invalid, refusalOf } from "../api/refusal";
import { t } from "../language";
import { useDomains } from "../links/domains";
import { type Draft, blank, newLinkOf } from "../links/draft";
import { ExpiryField } from "../links/ExpiryField";
import { Options, Section } from "../links/Options";
import { TagsField } from "../links/TagsField";
import { useHere } from "../shell/space";
import { Actions, Field, Form, Select, ownLabels } from "../ui/form";
import { Card, Notice } from "../ui/layout";
import { useSettled } from "../ui/settled";
import { Failure, Loading } from "../ui/states";
import { CampaignColumns, type Layout, type Sheet } from "./CampaignColumns";
import { CampaignSummary, type Summary, saveSheet } from "./CampaignSummary";
import { FileField, ReadingFields, asFound } from "./inputs";
import { type Mode, type Work, useRunner } from "./run";
import { RunCard } from "./RunCard";
import { checkReadable, routeOf, sendStreamed } from "./send";
import { findColumn, referenceTo } from "./template";
import { asQuestion, worksheetsIn } from "./wording";

async function previewOf(file: File, address: string, signal: AbortSignal): Promise<Sheet> {
  await checkReadable(file);
  let text = "";
  await sendStreamed({ address, body: file, signal, onText: (piece) => (text += piece) });
  return JSON.parse(text) as Sheet;
}

/** Keeps what was chosen as far as this sheet has it. */
function layoutOf({ columns, url_column: found }: Sheet, { urlColumn, idColumn = "", template = "" }: Partial<Layout>): Layout {
  const kept = (reference: string) =>
    findColumn(columns, reference) < 0 ? undefined : referenceTo(columns, findColumn(columns, reference));
  const standard = found > 0 && !template ? referenceTo(columns, found - 1) : "";
  return { template, idColumn: kept(idColumn) ?? "", urlColumn: urlColumn === "" ? "" : (kept(urlColumn ?? "") ?? standard) };
}

const utmFields = { utm_source: t("Source"), utm_medium: t("Medium"), utm_campaign: t("Campaign") };

export function Campaign() {
  const { id: space } = useHere();
  const domains = useDomains(space);
  const runner = useRunner<Summary>();
  const [form, setForm] = useState({
    file: undefined as File | undefined,
    reading: asFound,
    chosen: {} as Partial<Layout>,
    draft: blank,
    utm: {} as Record<string, string>,
  });
  const { file, reading, chosen, draft, utm } = form;
  const set = (changes: Partial<typeof form>) => {
    setForm((before) => ({ ...before, ...changes }));
    runner.clear();
  };
  const change = (changes: Partial<Draft>) => set({ draft: { ...draft, ...changes } });

  const previewAt = useSettled(routeOf("/campaigns/preview", { space, ...reading }));
  const preview = useLoad(async (signal) => file && previewOf(file, previewAt, signal), [file, previewAt]);
  const { failure } = preview;
  const sheet = preview.busy ? undefined : preview.data;
  const layout = sheet && layoutOf(sheet, chosen);
  const [worksheets, setWorksheets] = useState<string[]>([]);
  if (failure?.field === "worksheet" && worksheetsIn(failure).join() !== worksheets.join()) setWorksheets(worksheetsIn(failure));

  const workOf = (mode: Mode): Work => {
    if (!file || !layout) throw invalid("file", t("Choose a file first."));
    const given = Object.entries(utm).filter(([, value]) => value.trim());
    const body = new FormData();
    body.append("link", JSON.stringify({ ...newLinkOf(draft, space), url: undefined, ...Object.fromEntries(given) }));
    body.append("file", file);
    const destination = layout.urlColumn ? { url_column: layout.urlColumn } : { template: layout.template };
    const address = routeOf("/campaigns", { ...reading, ...destination, id_column: layout.idColumn, dry_run: mode === "check" });
    return { mode, address, body, file, echoed: mode === "store" };
  };
  const check = () => runner.submit(workOf("check")).catch((error) => Promise.reject(asQuestion(refusalOf(error))));
  const start = async (mode: Mode) => {
    const { answer } = await runner.start(workOf(mode));
    if (mode === "store") saveSheet(file, answer);
  };

  const asked = failure && failure.field in asFound;
  return (
    <>
      <Card title={t("A link for each row")} text={t("Upload a sheet of recipients, and get it back with a short link for each of them.")}>
        <Form onSubmit={check}>
          <fieldset class="stack" disabled={runner.running}>
            <FileField
              hint={t("A CSV, TSV or xlsx file with a header.")}
              file={file}
              onFile={(picked) => set({ file: picked, reading: asFound })}
            />
            {file && preview.busy && <Loading rows={2} />}
            {failure &&
              (failure.status === 0 || failure.status === 401 || failure.status >= 429 ? (
                <Failure of={preview} />
              ) : (
                <Notice tone={asked ? "warning" : "danger"} alert>
                  {asQuestion(failure).message}
                </Notice>
              ))}
            {sheet?.guessed_encoding && <Notice>{t("The file was read as {encoding}.", { encoding: sheet.guessed_encoding })}</Notice>}
            {file && (
              <Section title={t("Reading the file")} icon={FileCog} set={Object.values(reading).filter(Boolean).length} wanted={asked}>
                <div class="columns">
                  <ReadingFields
                    value={reading}
                    change={(changes) => set({ reading: { ...reading, ...changes } })}
                    worksheets={worksheets}
                  />
                </div>
              </Section>
            )}
            {sheet && layout && (
              <>
                <CampaignColumns sheet={sheet} layout={layout} change={(changes) => set({ chosen: { ...layout, ...changes } })} />
                <div class="stack tight">
                  <TagsField values={draft.tags} onValues={(tags) => change({ tags })} />
                  <small>{t("Give the campaign a tag of its own, to see later who clicked.")}</small>
                </div>
                <div class="columns">
                  <Field label={t("Title")} name="title" value={draft.title} onValue={(title) => change({ title })} />
                  {domains.length > 1 && (
                    <Select
                      label={t("Domain")}
                      name="domain"
                      options={ownLabels(domains)}
                      value={draft.domain || domains[0]}
                      onValue={(domain) => change({ domain })}
                    />
                  )}
                  <ExpiryField value={draft} change={change} isNew />
                </div>
                <div>
                  <Section title={t("UTM campaign")} icon={Megaphone} set={Object.values(utm).filter(Boolean).length}>
                    <div class="columns">
                      {Object.entries(utmFields).map(([name, label]) => (
                        <Field
                          key={name}
                          label={label}
                          name={name}
                          value={utm[name] ?? ""}
                          onValue={(value) => set({ utm: { ...utm, [name]: value } })}
                        />
                      ))}
                    </div>
                  </Section>
                  <Options draft={draft} change={change} many />
                </div>
                {!runner.run?.answer.summary && <Actions label={t("Check")} />}
              </>
            )}
          </fieldset>
        </Form>
      </Card>
      <RunCard runner={runner} title={t("Campaign")} onAgain={start}>
        {(summary, mode) => (
          <CampaignSummary
            summary={summary}
            tag={draft.tags[0]}
            onMake={mode === "check" ? () => start("store") : undefined}
            onSave={() => saveSheet(file, runner.run?.answer)}
          />
        )}
      </RunCard>
    </>
  );
}
