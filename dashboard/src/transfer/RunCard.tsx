import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { locale, plural, t } from "../language";
import { StateBadge, type States } from "../settings/parts";
import { holdAddress, navigate } from "../shell/router";
import { Confirm } from "../ui/dialog";
import { formatNumber } from "../ui/format";
import { Card, Notice, type Tone } from "../ui/layout";
import { saveFile } from "../ui/save";
import { SignInAgain } from "../ui/states";
import { Table } from "../ui/table";
import type { Answer } from "./answer";
import type { Mode, Run, Runner } from "./run";
import { plainMessage, withoutFlags } from "./wording";

interface RunCardProps<Summary> {
  runner: Runner<Summary>;
  /** Names the work that stores. */
  title: string;
  onAgain: (mode: Mode) => void;
  /** Shows the summary, and what can be done next. */
  children: (summary: Summary, mode: Mode) => ComponentChildren;
}

/** An upload's progress, and then its result and report. */
export function RunCard<Summary>({ runner: { run, stop }, title, onAgain, children }: RunCardProps<Summary>) {
  const box = useRef<HTMLDivElement>(null);
  const stage = run?.stage;
  // The button that was pressed is disabled or gone by now.
  useLayoutEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.firstElementChild?.firstElementChild?.scrollIntoView({ block: "center" });
  }, [stage]);
  if (!run) return null;
  const { mode, answer } = run;
  const heading = { check: t("Check"), store: title, verify: t("Verification") }[mode];
  return (
    <div ref={box} class="run" tabIndex={-1} role="region" aria-label={t("Result")}>
      <Card title={heading} text={mode === "check" && stage === "done" && t("This is what would happen. Nothing is stored yet.")}>
        {stage === "running" ? (
          <Progress run={run} onStop={stop} />
        ) : (
          <>
            {answer.summary ? children(answer.summary, mode) : <Unfinished run={run} onAgain={() => onAgain(mode)} />}
            {answer.reported > 0 && <Report answer={answer} />}
          </>
        )}
      </Card>
    </div>
  );
}

function Progress<Summary>({ run: { sent, answer }, onStop }: { run: Run<Summary>; onStop: () => void }) {
  const sending = answer.size === 0 && sent !== undefined && sent < 1;
  const share = sending ? sent : answer.progress;
  const label = sending ? t("Sending the file…") : answer.size > 0 ? t("Going through the rows…") : t("Waiting for the server…");
  return (
    <div class="stack tight">
      <div class="row">
        <span class="grow" role="status">
          {label}
        </span>
        {share?.toLocaleString(locale, { style: "percent" })}
      </div>
      {share === undefined ? <progress key="unknown" aria-label={label} /> : <progress aria-label={label} value={share} />}
      <div class="row">
        <small class="grow">
          {t("Keep this page open.")}{" "}
          {answer.reported > 0 && plural(answer.reported, "{count} row is reported.", "{count} rows are reported.")}
        </small>
        <button onClick={onStop}>{t("Cancel")}</button>
      </div>
      <LeaveGuard />
    </div>
  );
}

/** While it is drawn, a link, Back or a reload asks first. */
function LeaveGuard() {
  const [asking, setAsking] = useState<{ address?: string }>();
  const release = useRef<() => void>();
  useLayoutEffect(() => {
    release.current = holdAddress(
      () => setAsking({}),
      (address) => setAsking({ address }),
    );
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      release.current?.();
      removeEventListener("beforeunload", warn);
    };
  }, []);
  if (!asking) return null;
  const leave = () => {
    release.current?.();
    if (asking.address) navigate(asking.address);
    else history.back();
  };
  return (
    <Confirm title={t("Leave while it runs?")} action={t("Stop and leave")} onConfirm={leave} onClose={() => setAsking(undefined)}>
      <p>{t("Leaving this page stops it. What is stored by then stays, and running it again adds only what is missing.")}</p>
    </Confirm>
  );
}

function Unfinished<Summary>({ run: { mode, stage, refusal }, onAgain }: { run: Run<Summary>; onAgain: () => void }) {
  const cause =
    stage === "stopped" ? t("You cancelled it.") : refusal ? plainMessage(refusal) : t("It was cut short before the server had finished.");
  return (
    <>
      <Notice tone={stage === "stopped" ? "warning" : "danger"} alert>
        {cause} {mode === "store" && t("What was stored stays. Running it again adds only what is missing.")}{" "}
        {refusal?.status === 401 && <SignInAgain />}
      </Notice>
      <div class="actions">
        <button class="primary" onClick={onAgain}>
          {t("Run it again")}
        </button>
      </div>
    </>
  );
}

/** A label, its number, and the tone that it has unless it is zero. Only the first is shown when it is zero. */
export type Count = [string, number, Tone?];

export function Counts({ counts }: { counts: Count[] }) {
  return (
    <dl class="run-counts">
      {counts
        .filter(([, count], i) => i === 0 || count > 0)
        .map(([label, count, tone]) => (
          <div key={label} class={count > 0 ? tone : undefined}>
            <dt>{label}</dt>
            <dd>{formatNumber(count)}</dd>
          </div>
        ))}
    </dl>
  );
}

const outcomes: States = {
  refused: ["danger", t("Refused")],
  changed: ["warning", t("Differs")],
  different: ["warning", t("Differs")],
  missing: ["danger", t("Missing")],
  noted: ["plain", t("Note")],
};

function Report<Summary>({ answer }: { answer: Answer<Summary> }) {
  const { shown, reported } = answer;
  return (
    <div class="stack run-report">
      <div class="heading">
        <div class="grow">
          <h3>{plural(reported, "{count} reported row", "{count} reported rows")}</h3>
          {shown.length < reported && <small>{t("{count} are shown here. The saved report has them all.", { count: shown.length })}</small>}
        </div>
        <button onClick={() => saveFile("report.csv", answer.report())}>
          <Download /> {t("Save the report")}
        </button>
      </div>
      <Table
        rows={shown.map((row, place) => ({ ...row, place }))}
        keyOf={(row) => row.place}
        columns={[
          { title: t("Line"), kind: "number", cell: (row) => row.line > 0 && formatNumber(row.line) },
          { title: t("Outcome"), cell: (row) => <StateBadge of={outcomes} state={row.outcome} /> },
          {
            title: t("Details"),
            kind: "lead",
            cell: (row) => (
              <>
                {row.subject && <strong class="second-line">{row.subject}</strong>}
                <span lang="en">{withoutFlags(row.detail) || row.detail}</span>
              </>
            ),
          },
        ]}
      />
    </div>
  );
}
