import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "./server.js";

async function startNATS() {
  const folder = mkdtempSync(join(tmpdir(), "jaunt-nats-"));
  // Each stream reserves its limit, so the room must not depend on the free disk.
  writeFileSync(join(folder, "nats.conf"), `jetstream { store_dir: ${JSON.stringify(folder)}, max_file_store: 64GB }\n`);
  const child = spawn("nats-server", ["-c", join(folder, "nats.conf"), "-a", "127.0.0.1", "-p", "-1"], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  const port = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const ready = (log += text).match(/client connections on 127\.0\.0\.1:(\d+).*Server is ready/s);
      if (ready) resolve(Number(ready[1]));
    });
    exited.then(() => reject(new Error(`NATS stopped:\n${log}`)), reject);
  });
  const stop = async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  return { port, stop };
}

/** Passes connections on to a port, unless it is cut. */
async function startRelay(port) {
  const sockets = new Set();
  let open = true;
  const server = createServer((near) => {
    if (!open) return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from) && to.destroy());
      from.pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const pass = (wanted) => {
    open = wanted;
    if (!open) for (const socket of sockets) socket.destroy();
  };
  const stop = () => {
    pass(false);
    server.close();
  };
  return { port: server.address().port, pass, stop };
}

/** Is a fixture: two real regions, each with its own NATS server, which can be cut apart. */
export async function twoRegions(use) {
  const started = [];
  const keep = (part) => started.unshift(part) && part;
  try {
    const own = [keep(await startNATS()), keep(await startNATS())];
    const relays = [keep(await startRelay(own[1].port)), keep(await startRelay(own[0].port))];
    const at = ({ port }) => `nats://127.0.0.1:${port}`;
    const start = (i) => startServer(["--region", String(i + 1), "--nats", at(own[i]), "--region-nats", at(relays[i])]);
    const first = keep(await start(0));
    const second = keep(await start(1));
    await use({ first, second, cut: () => relays.forEach((r) => r.pass(false)), heal: () => relays.forEach((r) => r.pass(true)) });
  } finally {
    for (const part of started) await part.stop();
  }
}
