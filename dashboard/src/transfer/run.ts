import { useEffect, useRef, useState } from "preact/hooks";
import { Refusal, refusalOf } from "../api/refusal";
import { Answer } from "./answer";
import { checkReadable, sendMetered, sendStreamed } from "./send";

/** Only "store" changes anything. */
export type Mode = "check" | "store" | "verify";

export interface Work {
  mode: Mode;
  address: string;
  /** By default, the file. */
  body?: XMLHttpRequestBodyInit;
  file?: File;
  /** The answer holds the file again. */
  echoed?: boolean;
}

export interface Run<Summary> {
  mode: Mode;
  /** "cut" is an answer that ended with neither a summary nor an error. */
  stage: "running" | "done" | "stopped" | "cut" | "failed";
  /** The share of the file that has been sent, if that is known. */
  sent?: number;
  answer: Answer<Summary>;
  refusal?: Refusal;
}

/** The most characters of an answer that are worth holding for the sake of an upload's progress. */
const mostHeld = 8 << 20;

export interface Runner<Summary> {
  run?: Run<Summary>;
  running: boolean;
  start: (work: Work) => Promise<Run<Summary>>;
  /** Is start for a form, to which it throws a refusal. */
  submit: (work: Work) => Promise<void>;
  stop: () => void;
  /** Forgets a result that no longer fits what the form says. */
  clear: () => void;
}

/** Runs one upload at a time. It ends with the page. */
export function useRunner<Summary>(): Runner<Summary> {
  const [run, setRun] = useState<Run<Summary>>();
  const control = useRef<AbortController>();
  const withLongAnswer = useRef<File>();
  useEffect(() => () => control.current?.abort(), []);

  const start = async (work: Work): Promise<Run<Summary>> => {
    const { mode, address, file, body = file ?? "" } = work;
    const own = (control.current = new AbortController());
    const metered = file && file !== withLongAnswer.current && !(work.echoed && file.size > mostHeld);
    const answer = new Answer<Summary>();
    let state: Run<Summary> = { mode, stage: "running", answer };
    const show = (changes: Partial<Run<Summary>>) => setRun((state = { ...state, ...changes }));
    let outgrown = false;
    const onText = (text: string) => {
      answer.read(text);
      show({});
      if (!metered || answer.size <= mostHeld) return;
      withLongAnswer.current = file;
      // What stores is never begun again, since its counts would be wrong. Its check has already found a long answer.
      outgrown = mode !== "store";
      if (outgrown) own.abort();
    };
    show({});
    let refusal: Refusal | undefined;
    try {
      if (file) await checkReadable(file);
      const sending = { address, body, signal: own.signal, onText };
      await (metered ? sendMetered(sending, (sent) => show({ sent })) : sendStreamed(sending));
    } catch (error) {
      if (answer.size === 0) refusal = refusalOf(error);
    }
    if (outgrown && !answer.summary) return start(work);
    if (answer.error) refusal = new Refusal(answer.error.status, answer.error);
    show({ refusal, stage: answer.summary ? "done" : own.signal.aborted ? "stopped" : refusal ? "failed" : "cut" });
    return state;
  };
  const submit = async (work: Work) => {
    const { stage, refusal } = await start(work);
    if (stage !== "failed") return;
    setRun(undefined);
    throw refusal;
  };
  const clear = () => setRun((last) => (last?.stage === "running" ? last : undefined));
  return { run, running: run?.stage === "running", start, submit, stop: () => control.current?.abort(), clear };
}
