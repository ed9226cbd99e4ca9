import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the binary under test, unless JAUNT_TEST_BINARY names one. */
export default function buildServer() {
  if (process.env.JAUNT_TEST_BINARY) return;
  const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
  process.env.JAUNT_TEST_BUILT = join(folder, "jaunt");
  execFileSync("go", ["build", "-o", process.env.JAUNT_TEST_BUILT, "./cmd/jaunt"], { cwd: "..", stdio: "inherit" });
  return () => rmSync(folder, { recursive: true });
}
