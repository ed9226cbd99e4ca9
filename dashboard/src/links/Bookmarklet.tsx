import { Bookmark } from "lucide-preact";
import { useState } from "preact/hooks";
import { boot } from "../boot";
import { t } from "../language";
import { Button, Copyable } from "../ui/button";
import { Dialog } from "../ui/dialog";

// It only fills in the form, since any site can open that address.
const script = `javascript:void(open(${JSON.stringify(`${boot.baseURL}/-/new?url=`)}+encodeURIComponent(location.href)+"&title="+encodeURIComponent(document.title)))`;

export function Bookmarklet() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button class="ghost" onPress={() => setOpen(true)}>
        <Bookmark /> {t("Bookmarklet")}
      </Button>
      {open && (
        <Dialog title={t("Bookmarklet")} onClose={() => setOpen(false)}>
          <p>{t("Drag this button to your bookmarks bar. Then click it on any page, and press Enter.")}</p>
          <div>
            <a class="button primary" href={script} onClick={(event) => event.preventDefault()}>
              {t("Shorten with Jaunt")}
            </a>
          </div>
          <p class="soft">{t("Or make a bookmark with this address:")}</p>
          <Copyable text={script} />
        </Dialog>
      )}
    </>
  );
}
