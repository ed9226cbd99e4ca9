import { apiRoot } from "../api/client";
import { Refusal, invalid } from "../api/refusal";
import { t } from "../language";

export type Query = Record<string, string | boolean | undefined>;

/** The address of a route. Empty and false parameters are left out. */
export function routeOf(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `${apiRoot}${path}?${new URLSearchParams(given)}`;
}

export interface Sending {
  address: string;
  body: XMLHttpRequestBodyInit;
  signal: AbortSignal;
  /** Gets each piece of a good answer. */
  onText: (text: string) => void;
}

/** A browser will not send a file that has been saved again since it was chosen, and blames the network. */
export async function checkReadable(file: File) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw invalid("file", t("The file has changed or moved since you chose it. Choose it again."));
  }
}

function refusalIn(status: number, body: string): Refusal {
  try {
    return new Refusal(status, JSON.parse(body));
  } catch {
    return new Refusal(status, undefined); // It is a proxy's page.
  }
}

/** Holds none of the answer, but cannot tell how much has been sent. */
export async function sendStreamed({ address, body, signal, onText }: Sending) {
  const answer = await fetch(address, { method: "POST", body, signal });
  if (!answer.ok || !answer.body) throw refusalIn(answer.status, await answer.text());
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) onText(piece.value);
}

/** Tells how much has been sent, but the browser holds the whole answer until it ends. */
export function sendMetered({ address, body, signal, onText }: Sending, onSent: (share: number) => void) {
  return new Promise<void>((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    let taken = 0;
    const take = () => {
      if (request.status !== 200) return;
      const text = request.responseText.slice(taken);
      taken += text.length;
      onText(text);
    };
    request.upload.onprogress = ({ loaded, total }) => onSent(total && loaded / total);
    request.onprogress = take;
    request.onload = () => (request.status === 200 ? resolve(take()) : reject(refusalIn(request.status, request.responseText)));
    const fail = () => reject(new Refusal(0, undefined));
    request.onerror = request.onabort = fail;
    signal.addEventListener("abort", () => {
      request.abort();
      // A request that is aborted during its last progress event fires no further event.
      fail();
    });
    request.open("POST", address);
    request.send(body);
  });
}
