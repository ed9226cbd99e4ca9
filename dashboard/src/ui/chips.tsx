import { X } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../language";
import { type Labelled, useLabelled } from "./form";

interface ChipsProps extends Labelled {
  values: string[];
  onValues: (values: string[]) => void;
  /** Labels by value. With them, only these can be chosen. */
  options?: Record<string, string>;
  suggestions?: string[];
  onTyping?: (text: string) => void;
  placeholder?: string;
  /** Offers the empty text as a value, under this name. */
  blank?: string;
  /** Makes a comma part of a value. */
  keepCommas?: boolean;
}

/** A list of short texts. Enter, a comma or leaving the input adds what was typed. */
export function Chips({ values, onValues, options, suggestions, onTyping, placeholder, blank, keepCommas, ...labelled }: ChipsProps) {
  const { attributes, wrap } = useLabelled(labelled);
  const [typed, setTyped] = useState("");
  const type = (text: string) => {
    setTyped(text);
    onTyping?.(text);
  };
  const add = (...added: string[]) => onValues([...new Set([...values, ...added])]);
  const commit = () => {
    const parts = keepCommas || suggestions?.includes(typed) ? [typed] : typed.split(/[,，]/);
    if (typed.trim()) add(...parts.map((part) => part.trim()).filter(Boolean));
    type("");
  };
  const press = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if ((event.key === "Enter" && typed) || (event.key === "," && !keepCommas)) {
      event.preventDefault();
      commit();
    } else if (event.key === "Backspace" && !typed && !event.repeat) {
      onValues(values.slice(0, -1));
    }
  };
  const nameOf = (value: string) => options?.[value] ?? (value || (blank ?? ""));
  return wrap(
    <div class="chips">
      {values.map((value) => (
        <span key={value} class="chip">
          <span class="clip">{nameOf(value)}</span>
          <button
            type="button"
            class="ghost icon"
            aria-label={t("Remove {name}", { name: nameOf(value) })}
            onClick={() => onValues(values.filter((v) => v !== value))}
          >
            <X />
          </button>
        </span>
      ))}
      {options ? (
        <select {...attributes} value="" onKeyDown={openFirst} onChange={(event) => add(event.currentTarget.value)}>
          <option value="">{t("Add…")}</option>
          {Object.entries(options).flatMap(([value, label]) =>
            values.includes(value) ? (
              []
            ) : (
              <option key={value} value={value}>
                {label}
              </option>
            ),
          )}
        </select>
      ) : (
        <input
          {...attributes}
          value={typed}
          placeholder={placeholder}
          list={`${attributes.id}-list`}
          autocomplete="off"
          autocapitalize="none"
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={press}
          onBlur={commit}
        />
      )}
      {!options && (
        <datalist id={`${attributes.id}-list`}>
          {suggestions?.map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      )}
      {blank && !values.includes("") && (
        <button type="button" class="ghost small" onClick={() => add("")}>
          + {blank}
        </button>
      )}
    </div>,
  );
}

/** On a closed select, a letter or an arrow would add an entry at once. */
function openFirst(event: KeyboardEvent) {
  const select = event.currentTarget;
  if (!(select instanceof HTMLSelectElement) || !("showPicker" in select) || event.ctrlKey || event.metaKey) return;
  if (event.key.length === 1 || event.key.startsWith("Arrow")) {
    event.preventDefault();
    select.showPicker();
  }
}
