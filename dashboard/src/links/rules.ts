import type { Schema } from "../api/client";

type Group = Schema<"Conditions">;

export type Kind = Exclude<keyof Group, "tz">;

/** One row of the rule builder. */
export interface Condition {
  key: number;
  kind: Kind;
  values: string[];
  /** Of a query condition. */
  parameter: string;
  /** Of days and hours. Empty is UTC. */
  tz: string;
}

export interface DraftRule {
  key: number;
  url: string;
  conditions: Condition[];
}

let lastKey = 0;

export const newCondition = (kind: Kind, more: Partial<Condition> = {}): Condition => ({
  key: ++lastKey,
  kind,
  values: [],
  parameter: "",
  tz: "",
  ...more,
});

export const newRule = (conditions: Condition[], url = ""): DraftRule => ({ key: ++lastKey, url, conditions });

export const isZoned = (kind: Kind) => kind === "days" || kind === "hours";

function conditionsOf({ tz = "", query, after, before, ...lists }: Group): Condition[] {
  return [
    ...Object.entries(lists).map(([kind, values]) => newCondition(kind as Kind, { values: values ?? [], tz })),
    ...Object.entries(query ?? {}).map(([parameter, values]) => newCondition("query", { parameter, values: values ?? [] })),
    ...(after ? [newCondition("after", { values: [after] })] : []),
    ...(before ? [newCondition("before", { values: [before] })] : []),
  ];
}

export const draftRules = (rules: Schema<"Rule">[]) =>
  rules.map((rule) => newRule([rule.when, ...(rule.and ?? [])].flatMap(conditionsOf), rule.url));

function fits(group: Group, { kind, parameter, tz }: Condition): boolean {
  if (kind === "query") return !Object.hasOwn(group.query ?? {}, parameter);
  return !(kind in group) && (!isZoned(kind) || !(group.days ?? group.hours) || (group.tz ?? "") === tz);
}

function entryOf(group: Group, { kind, values, parameter, tz }: Condition): Group {
  if (kind === "query") return { query: { ...group.query, [parameter]: values } };
  if (kind === "after" || kind === "before") return { [kind]: values[0] ?? null };
  return { [kind]: values, ...(isZoned(kind) && tz && { tz }) };
}

/** The API takes each kind once in a group. This gives the groups, and the field that each condition becomes. */
export function pack(conditions: Condition[]): { groups: Group[]; fields: string[] } {
  const groups: Group[] = [{}];
  const fields = conditions.map((condition) => {
    const found = groups.findIndex((group) => fits(group, condition));
    const at = found < 0 ? groups.length : found;
    groups[at] = { ...groups[at], ...entryOf(groups[at] ?? {}, condition) };
    return `${at === 0 ? "when" : `and.${at - 1}`}.${condition.kind}`;
  });
  return { groups, fields };
}

export function packRules(rules: DraftRule[]): Schema<"Rule">[] {
  return rules.map(({ url, conditions }) => {
    const [when = {}, ...and] = pack(conditions).groups;
    return { url, when, ...(and.length > 0 && { and }) };
  });
}
