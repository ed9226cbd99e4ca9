import type { ComponentProps } from "preact";
import { Field } from "../ui/form";

/** It is not of the type "url", which would refuse a bare host. */
export function URLField(props: ComponentProps<typeof Field>) {
  return <Field inputMode="url" autocapitalize="none" autocomplete="off" spellcheck={false} placeholder="https://" {...props} />;
}
