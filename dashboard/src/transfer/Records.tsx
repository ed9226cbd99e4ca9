import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { invalid } from "../api/refusal";
import { plural, t } from "../language";
import { Actions, Form } from "../ui/form";
import { Card } from "../ui/layout";
import { Imported } from "./ImportSummary";
import { FileField } from "./inputs";
import { type Mode, useRunner } from "./run";
import { Counts, RunCard } from "./RunCard";
import { routeOf } from "./send";

interface Summary {
  added: number;
  present: number;
  changed: number;
  refused: number;
}

export function Records() {
  const runner = useRunner<Summary>();
  const [file, setFile] = useState<File>();
  const workOf = (mode: Mode) => ({ mode, file, address: routeOf("/records", { dry_run: mode === "check" }) });
  const start = (mode: Mode) => runner.start(workOf(mode));
  const check = () => {
    if (!file) throw invalid("file", t("Choose a file first."));
    return runner.submit(workOf("check"));
  };
  const choose = (chosen: File) => {
    setFile(chosen);
    runner.clear();
  };
  return (
    <>
      <Card
        title={t("Records")}
        text={t("Accounts, identities, names, spaces and sequences, with their IDs. No password, key or link is among them.")}
        actions={
          <a class="button" href={routeOf("/records", {})} download>
            <Download /> {t("Export")}
          </a>
        }
      >
        <Form onSubmit={check}>
          <fieldset class="stack" disabled={runner.running}>
            <FileField hint={t("JSON Lines, as in an export. Nothing is overwritten.")} file={file} onFile={choose} />
            {!runner.run?.answer.summary && <Actions label={t("Check")} />}
          </fieldset>
        </Form>
      </Card>
      <RunCard runner={runner} title={t("Import")} onAgain={start}>
        {({ added, present, changed, refused }, mode) => (
          <>
            {mode === "store" && <Imported refused={refused} />}
            <Counts
              counts={[
                [t("New records"), added, "good"],
                [t("Already here"), present],
                [t("Differs"), changed, "warning"],
                [t("Refused"), refused, "danger"],
              ]}
            />
            {mode === "check" && added > 0 && (
              <div class="actions">
                <button class="primary" onClick={() => start("store")}>
                  {plural(added, "Import {count} record", "Import {count} records")}
                </button>
              </div>
            )}
          </>
        )}
      </RunCard>
    </>
  );
}
