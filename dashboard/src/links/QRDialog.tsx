import { Download } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { ProvisionalNotice } from "../regions/Provisional";
import { useSettledLink } from "../regions/settling";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Field, Select } from "../ui/form";
import { formatDate } from "../ui/format";
import { Notice } from "../ui/layout";
import { useSettled } from "../ui/settled";
import { Await } from "../ui/states";
import { type Link, shortName } from "./link";

const plain = { foreground: "#000000", background: "#ffffff", level: "M" };

async function drawn({ code, domain }: Link, style: typeof plain, format: string) {
  const query = {
    domain,
    format,
    size: 1024,
    level: style.level,
    foreground: style.foreground.slice(1),
    background: style.background.slice(1),
  };
  return URL.createObjectURL(await sure(api.GET("/links/{code}/qr", { params: { path: { code }, query }, parseAs: "blob" })));
}

export function QRDialog({ link: given, onClose }: { link: Link; onClose: () => void }) {
  const link = useSettledLink(given);
  const [style, setStyle] = useState(plain);
  const settled = useSettled(style);
  const image = useLoad(() => drawn(link, settled, "png"), [link, settled]);
  useEffect(() => () => URL.revokeObjectURL(image.data ?? ""), [image.data]);
  const bind = (part: keyof typeof plain) => ({ value: style[part], onValue: (value: string) => setStyle({ ...style, [part]: value }) });
  const download = async (format: string) => {
    const href = await drawn(link, style, format);
    Object.assign(document.createElement("a"), { href, download: `${link.code.replaceAll("/", "-")}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <Dialog title={t("QR code")} onClose={onClose}>
      {link.provisional && <ProvisionalNotice of="code" />}
      {link.expires_at && (
        <Notice tone="warning">
          {boot.maxExpiry > 0
            ? t("It expires on {date}.", { date: formatDate(link.expires_at) })
            : t("This link expires on {date}. Remove its expiry before you print it.", { date: formatDate(link.expires_at) })}
        </Notice>
      )}
      <Await of={image}>
        {(source) => <img class="link-qr-large" src={source} alt={t("QR code of {link}", { link: link.short_url })} />}
      </Await>
      <p class="link-qr-name">{shortName(link)}</p>
      <div class="link-qr-style">
        <Field label={t("Colour")} type="color" {...bind("foreground")} />
        <Field label={t("Background")} type="color" {...bind("background")} />
        <Select label={t("Survives damage of")} options={{ L: "7%", M: "15%", Q: "25%", H: "30%" }} {...bind("level")} />
      </div>
      <div class="actions">
        {["svg", "png"].map((format) => (
          <Button key={format} class={format === "png" ? "primary" : undefined} onPress={() => download(format)}>
            <Download /> {t("Download {format}", { format: format.toUpperCase() })}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}
