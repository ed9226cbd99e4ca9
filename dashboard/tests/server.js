import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const password = "correct horse battery";
const key = "the-administrators-key-for-tests";
export const browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36";

/** Runs a real server on a free loopback port and a new folder. A region that joins has no first link. */
export async function startServer(flags) {
  const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
  const args = ["serve", "--listen", "127.0.0.1:0", "--dns-resolver", "none", "--admin-key", key, "--memory", "256MiB", ...flags];
  const child = spawn(process.env.JAUNT_TEST_BINARY ?? process.env.JAUNT_TEST_BUILT, args, {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  const joins = flags.includes("--region") && flags[flags.indexOf("--region") + 1] !== "1";
  const firstLink = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const link = (log += text).match(joins ? /(?<=base_url=)http\S+(?= )/ : /http\S+token=\w+(?=\n)/);
      if (link) resolve(link[0]);
    });
    exited.then(() => reject(new Error(`the server stopped:\n${log}`)));
  });
  const [url] = firstLink.split("/-/");

  /** Calls a route such as "POST /links" as the administrator. */
  async function api(route, body) {
    const [method, path] = route.split(" ");
    const answer = await fetch(`${url}/api/v1${path}`, { method, body: JSON.stringify(body), headers: { authorization: `Bearer ${key}` } });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${route} gave ${answer.status} ${text}`);
    return text && JSON.parse(text);
  }

  return {
    url,
    firstLink: joins ? undefined : firstLink,
    api,
    /** Asks for a short link as a person's browser, and does not follow it. */
    visit: (path, headers) => fetch(url + path, { redirect: "manual", headers: { "user-agent": browser, ...headers } }),
    /** Signs the page in, by default as the administrator, and opens a path below /-/. */
    async signIn(page, path = "", account = 10000) {
      const reset = await api(`POST /accounts/${account}/resets`, { hand_over: true });
      await page.request.post(reset.url, { form: { password }, maxRedirects: 0 });
      await page.goto(`${url}/-/${path}`);
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
