import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the binary under test, unless JAUNT_BINARY names one. */
export default function buildServer() {
  if (process.env.JAUNT_BINARY) return;
  const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
  process.env.JAUNT_BUILT = join(folder, "jaunt");
  execFileSync("go", ["build", "-o", process.env.JAUNT_BUILT, "./cmd/jaunt"], { cwd: "..", stdio: "inherit" });
  return () => rmSync(folder, { recursive: true });
}
