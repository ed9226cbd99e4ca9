import { QrCode } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { encode } from "uqr";
import { t } from "../language";

function draw(shortURL: string) {
  try {
    // The marker counts a scan as one, as in the server's own codes.
    const { data, size } = encode(`${shortURL}?qr`, { ecc: "M", border: 2 });
    return { size, path: data.flatMap((row, y) => row.flatMap((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : []))).join("") };
  } catch {
    // The address is too long for a QR code.
    return undefined;
  }
}

/** Is drawn here, since the server draws only links that exist. */
export function QRPreview({ shortURL, unsaved, provisional }: { shortURL?: string; unsaved?: boolean; provisional?: boolean }) {
  const code = useMemo(() => (shortURL ? draw(shortURL) : undefined), [shortURL]);
  return (
    <figure class="link-qr">
      {code ? (
        <svg
          viewBox={`0 0 ${code.size} ${code.size}`}
          role="img"
          aria-label={t("QR code of {link}", { link: shortURL ?? "" })}
          shape-rendering="crispEdges"
        >
          <path d={code.path} />
        </svg>
      ) : (
        <div>
          <QrCode />
        </div>
      )}
      {code && (unsaved || provisional) && <figcaption>{unsaved ? t("Not saved yet") : t("Provisional")}</figcaption>}
    </figure>
  );
}
