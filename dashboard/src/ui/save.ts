/** As in the server's export, an apostrophe keeps a spreadsheet from running a text. */
export const csvCell = (text: string) => `"${text.replace(/^(\s*[=+\-@＝＋－＠']|[\t\r\n])/, "'$&").replaceAll('"', '""')}"`;

/** Without it, Excel garbles Chinese. */
export const byteOrderMark = "\ufeff";

export function saveFile(name: string, file: Blob) {
  const address = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
