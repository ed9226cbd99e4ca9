import { type ComponentChildren, type InputHTMLAttributes, createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type Refusal, refusalOf } from "../api/refusal";
import { t } from "../language";
import { useUniqueID } from "./id";
import { Notice } from "./layout";
import { SignInAgain } from "./states";

const FormState = createContext<{ busy: boolean; refusal?: Refusal; fault?: string }>({ busy: false });

/** The input whose name is the API's field, or the longest start of it. */
function inputAtFault(form: HTMLFormElement, field: string): HTMLElement | undefined {
  for (let path = field.split("."); field && path.length > 0; path = path.slice(0, -1)) {
    const input = form.querySelector<HTMLElement>(`[name="${CSS.escape(path.join("."))}"][data-field]`);
    if (input) return input;
  }
}

interface FormProps {
  /** Gets the inputs' values by name. If it throws, the form says why, and keeps what was typed. */
  onSubmit: (value: (name: string) => string, form: HTMLFormElement) => unknown;
  class?: string;
  children: ComponentChildren;
}

export function Form({ onSubmit, class: classes = "stack", children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const sending = useRef(false);
  const [state, setState] = useState<{ busy: boolean; refusal?: Refusal; fault?: string }>({ busy: false });
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    event.stopPropagation();
    const element = form.current;
    if (sending.current || !element) return;
    const values = new FormData(element, event.submitter);
    sending.current = true;
    setState({ busy: true });
    try {
      await onSubmit((name) => String(values.get(name) ?? ""), element);
      setState({ busy: false });
    } catch (error) {
      const refusal = refusalOf(error);
      setState({ busy: false, refusal, fault: inputAtFault(element, refusal.field)?.getAttribute("name") ?? undefined });
    }
    sending.current = false;
  };
  useEffect(() => {
    if (!form.current || !state.refusal) return;
    const input = inputAtFault(form.current, state.refusal.field);
    if (input) reveal(input);
    else form.current.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [state.refusal]);
  // The browser cannot point at a faulty input inside a closed section.
  const revealInvalid = (event: Event) => event.target instanceof HTMLElement && event.target.closest("details")?.setAttribute("open", "");
  return (
    <form ref={form} class={classes} onSubmit={submit} onInvalidCapture={revealInvalid}>
      <FormState.Provider value={state}>
        {state.refusal && !state.fault && (
          <Notice tone="danger" alert>
            {state.refusal.message} {state.refusal.status === 401 && <SignInAgain />}
          </Notice>
        )}
        {children}
      </FormState.Provider>
    </form>
  );
}

function reveal(input: HTMLElement) {
  input.closest("details")?.setAttribute("open", "");
  input.focus();
}

export interface Labelled {
  label: string;
  /** Name an input as the API names the field, and a refusal shows beside it. */
  name?: string;
  hint?: ComponentChildren;
  /** Leaves the label to screen readers. */
  bare?: boolean;
  class?: string;
}

/** Give `value` and `onValue` to keep the text yourself, or `initial` to read it on submit. */
interface Valued {
  value?: string;
  initial?: string;
  onValue?: (value: string) => void;
}

export function useLabelled({ label, name, hint, bare, class: classes = "" }: Labelled) {
  const id = useUniqueID();
  const { refusal, fault } = useContext(FormState);
  const problem = name && fault === name ? refusal?.message : undefined;
  return {
    attributes: {
      id,
      name,
      "data-field": "",
      "aria-invalid": problem ? true : undefined,
      "aria-describedby": problem || hint ? `${id}-note` : undefined,
    },
    wrap: (control: ComponentChildren) => (
      <div class={`field ${classes}`}>
        <label for={id} class={bare ? "unseen" : undefined}>
          {label}
        </label>
        {control}
        {(problem || hint) && (
          <small key={problem} id={`${id}-note`} class={problem ? "problem" : undefined} role={problem ? "alert" : undefined}>
            {problem ?? hint}
          </small>
        )}
      </div>
    ),
  };
}

type Native = Pick<
  InputHTMLAttributes,
  | "required"
  | "autofocus"
  | "placeholder"
  | "disabled"
  | "min"
  | "max"
  | "step"
  | "autocomplete"
  | "autocapitalize"
  | "inputMode"
  | "list"
  | "spellcheck"
> & { type?: "text" | "search" | "email" | "password" | "number" | "date" | "datetime-local" | "color" };

export function Field({
  label,
  name,
  hint,
  bare,
  class: classes,
  value,
  initial,
  onValue,
  type = "text",
  ...native
}: Labelled & Valued & Native) {
  const { attributes, wrap } = useLabelled({ label, name, hint, bare, class: classes });
  return wrap(
    <input
      {...attributes}
      {...native}
      type={type as "text"}
      value={value}
      defaultValue={initial}
      onInput={(event) => onValue?.(event.currentTarget.value)}
    />,
  );
}

export function TextArea({
  value,
  initial,
  onValue,
  rows = 3,
  disabled,
  ...labelled
}: Labelled & Valued & { rows?: number; disabled?: boolean }) {
  const { attributes, wrap } = useLabelled(labelled);
  return wrap(
    <textarea
      {...attributes}
      rows={rows}
      disabled={disabled}
      value={value}
      defaultValue={initial}
      onInput={(event) => onValue?.(event.currentTarget.value)}
    />,
  );
}

/** Options are labels by value. Use pairs where values are numbers, whose order an object does not keep. */
type Options = Record<string, string> | [string, string][];

export const ownLabels = (values: string[]) => values.map((value): [string, string] => [value, value]);

export function Select({
  value,
  initial,
  onValue,
  options,
  disabled,
  ...labelled
}: Labelled & Valued & { options: Options; disabled?: boolean }) {
  const { attributes, wrap } = useLabelled(labelled);
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  const [own, setOwn] = useState(initial);
  const choose = (chosen: string) => {
    setOwn(chosen);
    onValue?.(chosen);
  };
  return wrap(
    <select
      {...attributes}
      disabled={disabled}
      value={value ?? own ?? pairs[0]?.[0]}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {pairs.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>,
  );
}

interface CheckboxProps extends Labelled {
  checked?: boolean;
  initial?: boolean;
  disabled?: boolean;
  onValue?: (checked: boolean) => void;
}

/** On submit its value is "on" or empty. */
export function Checkbox({ checked, initial, onValue, disabled, ...labelled }: CheckboxProps) {
  const { attributes, wrap } = useLabelled({ ...labelled, class: `checkbox ${labelled.class ?? ""}` });
  return wrap(
    <input
      {...attributes}
      type="checkbox"
      disabled={disabled}
      checked={checked}
      defaultChecked={initial}
      onChange={(event) => onValue?.(event.currentTarget.checked)}
    />,
  );
}

export function Submit({ danger, children }: { danger?: boolean; children: ComponentChildren }) {
  return (
    <button type="submit" class={danger ? "danger solid" : "primary"} aria-busy={useContext(FormState).busy}>
      {children}
    </button>
  );
}

/** A form's last row. */
export function Actions({ label, danger, onCancel }: { label: string; danger?: boolean; onCancel?: () => void }) {
  return (
    <div class="actions">
      {onCancel && (
        <button type="button" onClick={onCancel}>
          {t("Cancel")}
        </button>
      )}
      <Submit danger={danger}>{label}</Submit>
    </div>
  );
}
