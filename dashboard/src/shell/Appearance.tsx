import { languages, t } from "../language";
import { Select } from "../ui/form";
import { prefer, preference } from "./preferences";

export function Appearance() {
  const setLanguage = (language: string) => {
    prefer("jaunt_lang", language);
    location.reload();
  };
  const setTheme = (theme: string) => {
    prefer("jaunt_theme", theme);
    document.documentElement.dataset.theme = theme;
  };
  return (
    <div class="appearance">
      <Select
        label={t("Language")}
        initial={preference("jaunt_lang")}
        onValue={setLanguage}
        options={{ "": t("Automatic"), ...languages }}
      />
      <Select
        label={t("Theme")}
        initial={preference("jaunt_theme")}
        onValue={setTheme}
        options={{ "": t("Automatic"), light: t("Light"), dark: t("Dark") }}
      />
    </div>
  );
}
