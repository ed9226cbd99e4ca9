import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const adminKey = "the-administrators-key-for-tests";
export const browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36";

let built = process.env.JAUNT_TEST_BINARY;

/** The binary under test: the one that JAUNT_TEST_BINARY names, or else one built on first use. */
function binary() {
  if (built) return built;
  const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  execFileSync("go", ["build", "-o", join(folder, "jaunt"), "./cmd/jaunt"], { cwd: new URL("../..", import.meta.url), stdio: "inherit" });
  return (built = join(folder, "jaunt"));
}

/** Runs a real server on a free loopback port and a new folder. */
export async function startServer(flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
  const args = ["serve", "--listen", "127.0.0.1:0", "--dns-resolver", "none", "--admin-key", adminKey, "--memory", "256MiB", ...flags];
  const child = spawn(binary(), args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  let log = "";
  const address = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const found = (log += text).match(/ listen=(\S+) /);
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`the server stopped:\n${log}`)));
  });
  const url = `http://${address}`;

  return {
    url,
    /** Calls a route of Jaunt's own API, such as "POST /links". A string is sent as it is, and any other body as JSON. */
    async api(route, body, key = adminKey) {
      const [method, path] = route.split(" ");
      const sent = typeof body === "string" ? body : JSON.stringify(body);
      const answer = await fetch(`${url}/api/v1${path}`, { method, body: sent, headers: { authorization: `Bearer ${key}` } });
      const text = await answer.text();
      if (!answer.ok) throw new Error(`${route} gave ${answer.status} ${text}`);
      return text && JSON.parse(text);
    },
    /** Asks for a short link as a person's browser, and does not follow it. Unlike fetch, it can name a host. */
    async visit(path, headers) {
      const [answer] = await once(get(url + path, { headers: { "user-agent": browser, ...headers } }), "response");
      const body = Buffer.concat(await answer.toArray()).toString();
      return { status: answer.statusCode, location: answer.headers.location, body };
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
