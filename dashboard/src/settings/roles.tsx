import { useState } from "preact/hooks";
import type { Schema } from "../api/client";
import { t } from "../language";
import { roleNames } from "../shell/space";
import { Select } from "../ui/form";

export type Role = Schema<"MemberRole">["role"];

const powers: Record<string, string> = {
  viewer: t("Can see links and statistics."),
  editor: t("Can also make, edit and delete links."),
  owner: t("Can do everything, including managing members and deleting the space."),
};

export function RoleSelect({ initial = "editor" }: { initial?: string }) {
  const [role, setRole] = useState(initial);
  return <Select label={t("Role")} name="role" value={role} onValue={setRole} options={roleNames} hint={powers[role]} />;
}
