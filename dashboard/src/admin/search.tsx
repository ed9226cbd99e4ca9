import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Page, type Schema, api, sure } from "../api/client";
import { refusalOf } from "../api/refusal";
import { t } from "../language";
import { navigate, useRoute } from "../shell/router";
import { Field, Form } from "../ui/form";

/** Keeps what is sought in the address, as `q`. */
export function Search({ label, action = t("Find"), children }: { label: string; action?: string; children?: ComponentChildren }) {
  const { query, withQuery } = useRoute();
  const [text, setText] = useState(query.q ?? "");
  useEffect(() => setText(query.q ?? ""), [query.q]);
  const seek = (sought: string) => navigate(withQuery({ q: sought.trim() }));
  const type = (typed: string) => {
    setText(typed);
    if (!typed && query.q) seek("");
  };
  return (
    <Form class="filter-row" onSubmit={(value) => seek(value("q"))}>
      {children}
      <Field bare class="grow" type="search" label={label} placeholder={label} name="q" value={text} autocapitalize="none" onValue={type} />
      <button type="submit">{action}</button>
    </Form>
  );
}

/** What does not exist, or cannot, is simply not found. */
export async function found<T>(call: Promise<Page<T>>): Promise<Page<T>> {
  try {
    return await call;
  } catch (error) {
    if ([404, 422].includes(refusalOf(error).status)) return { items: [], next_cursor: null };
    throw error;
  }
}

/** Digits may be an ID, or a name. */
async function withID<T extends { id: number }>(text: string, named: Promise<Page<T>>, byID: () => Promise<T>): Promise<Page<T>> {
  const page = await found(named);
  if (!/^\d{1,15}$/.test(text)) return page;
  const { items } = await found(byID().then((one) => ({ items: [one], next_cursor: null })));
  return { ...page, items: [...(items ?? []), ...(page.items ?? []).filter(({ id }) => id !== Number(text))] };
}

export function findAccounts(text = "", cursor?: string): Promise<Page<Schema<"Account">>> {
  const username = text.replace(/^@/, "") || undefined;
  const named = sure(api.GET("/accounts", { params: { query: { username, limit: 50, cursor } } }));
  return withID(text, named, () => sure(api.GET("/accounts/{id}", { params: { path: { id: Number(text) } } })));
}

export function findSpaces(text = "", cursor?: string): Promise<Page<Schema<"Space">>> {
  const handle = text.replace(/^@/, "") || undefined;
  const handle_type = handle?.includes("@") ? "email" : handle?.startsWith("+") ? "phone" : undefined;
  const named = sure(api.GET("/spaces", { params: { query: { handle, handle_type, limit: 50, cursor } } }));
  return withID(text, named, () => sure(api.GET("/spaces/{id}", { params: { path: { id: text } } })));
}
