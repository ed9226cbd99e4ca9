// Builds the bundle that the server embeds.
import { build } from "esbuild";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { catalogs } from "./catalogs.js";
import { world } from "./world.js";

const outdir = "../internal/web/bundle";

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/app.tsx", "src/share.tsx", "src/styles.css", "src/icon.svg"],
  outdir,
  entryNames: "[name]",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: "esm",
  charset: "utf8",
  legalComments: "none",
  target: ["chrome123", "firefox125", "safari17.5"],
  loader: { ".svg": "copy" },
  plugins: [world],
  logLevel: "warning",
});

["zh-Hans", "zh-Hant"].forEach((language, column) => {
  const texts = catalogs().flatMap(({ entries }) => entries.map(([english, translations]) => [english, translations[column]]));
  writeFileSync(join(outdir, `${language}.json`), JSON.stringify(Object.fromEntries(texts)));
});

const bundled = new Set(Object.keys(metafile.inputs).flatMap((file) => file.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : license}\n`;
});
writeFileSync(join(outdir, "licences.txt"), `This bundle holds the following packages.\n\n${licences.join("\n")}`);
