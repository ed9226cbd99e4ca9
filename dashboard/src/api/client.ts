import createClient from "openapi-fetch";
import { boot } from "../boot";
import { Refusal } from "./refusal";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

export const apiRoot = `${boot.base}/api/v1`;

export const api = createClient<paths>({ baseUrl: apiRoot });

/** Gives a call's answer, or throws its Refusal: `await sure(api.GET("/links"))`. */
export async function sure<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await call;
  if (!response.ok) throw new Refusal(response.status, error);
  return data as T;
}

export interface Page<T> {
  items: T[] | null;
  next_cursor: string | null;
}
