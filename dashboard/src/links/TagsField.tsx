import { useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Chips } from "../ui/chips";
import { useSettled } from "../ui/settled";

/** The space's first tags that start with the prefix. They load again when the version changes. */
export function useTags(prefix: string, version = 0): string[] {
  const { id: space } = useHere();
  const found = useLoad(
    async (signal) => ({
      version,
      ...(await sure(api.GET("/tags", { params: { query: { space, prefix: prefix || undefined, limit: 200 } }, signal }))),
    }),
    [space, prefix, version],
  );
  return found.data?.items?.map(({ tag }) => tag) ?? [];
}

export function TagsField({ values, onValues }: { values: string[]; onValues: (tags: string[]) => void }) {
  const [typed, setTyped] = useState("");
  return (
    <Chips
      label={t("Tags")}
      name="tags"
      values={values}
      onValues={onValues}
      onTyping={setTyped}
      suggestions={useTags(useSettled(typed.trim()))}
    />
  );
}
