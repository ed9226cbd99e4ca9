import { type Schema, api, sure } from "../api/client";
import { t } from "../language";

export type Conflict = Schema<"Conflict">;

type Values = Record<"wanted" | "given" | "domain" | "namespace" | "account", string>;

const sentences: Record<string, (v: Values) => string> = {
  code: (v) =>
    t(
      "Another region gave out the code {wanted} on {domain} first, so it leads to another link. The later link now has the code {given}, and keeps its settings and clicks.",
      v,
    ),
  handle: (v) =>
    t("Another region gave out the handle {wanted} first. This space is now called {given}, and its owners can choose another handle.", v),
  username: (v) =>
    t("Another region gave out the username {wanted} first. This account now signs in as {given}, and can choose another username.", v),
  name: (v) =>
    t("Another region gave out the name {wanted} in {namespace} first. The later claim keeps its ID, under the name {given}.", v),
  namespace: (v) => t("Two regions made the namespace {wanted} with different rules. The later one is now called {given}.", v),
  domain: (v) => t("Another space got the domain {wanted} first, in another region. This space no longer has it.", v),
  identity: (v) =>
    t("Two regions each made an account for the same {wanted} login. It now leads to account {given}, which has the spaces of both.", v),
  email: (v) => t("Another account took the address {wanted} first, in another region. This account can no longer sign in with it.", v),
  owner: (v) =>
    t("The last owners left this space in different regions at once. Account {account} left last, so it stays as the owner.", v),
};

export function sentenceOf({ kind, wanted, given, domain, namespace, account }: Conflict): string {
  const values = { wanted, given, domain, namespace, account: String(account) };
  return sentences[kind]?.(values) ?? `${kind}: ${wanted} → ${given}`;
}

export const dismiss = ({ id }: Conflict) => sure(api.POST("/conflicts/{id}/dismiss", { params: { path: { id } } }));
