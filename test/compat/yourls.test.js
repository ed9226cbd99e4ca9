import assert from "node:assert/strict";
import http from "node:http";
import { connect } from "node:net";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import Yourls from "node-yourls";

import { startServer } from "./server.js";

const base = "http://short.example";
const token = "1a2b3c4d5e";
let server;

before(async () => {
  server = await startServer(["--base-url", base]);
  // The client cannot name a port, so its connections are led to the server, as DNS would do.
  http.globalAgent = new http.Agent();
  http.globalAgent.createConnection = () => connect(new URL(server.url).port, "127.0.0.1");
  await server.api("POST /yourls-tokens", { token });
});
after(() => server.stop());

function client(signature) {
  const yourls = new Yourls(base, signature);
  const methods = ["shorten", "vanity", "expand", "urlstats", "dbstats"];
  return Object.fromEntries(methods.map((name) => [name, promisify(yourls[name]).bind(yourls)]));
}

test("a registered token shortens, expands and counts", async () => {
  const yourls = client(token);
  const url = "https://example.com/a?b=1&c=%20d#e";
  const made = await yourls.shorten(url, `Tom & "Jerry" <3 日本`);
  const { keyword, date } = made.url;
  assert.deepEqual(made, {
    status: "success",
    code: "",
    message: `${url} added to database`,
    errorCode: "",
    statusCode: "200",
    url: { keyword, url, title: `Tom & "Jerry" <3 日本`, date, ip: "" },
    title: `Tom & "Jerry" <3 日本`,
    shorturl: `${base}/${keyword}`,
  });
  assert.ok(Math.abs(Date.parse(`${date.replace(" ", "T")}Z`) - Date.now()) < 600_000, date);
  assert.equal((await server.api(`GET /links/${keyword}`)).expires_at, null);

  for (const item of [keyword, made.shorturl]) assert.equal((await yourls.expand(item)).longurl, url);

  assert.equal((await server.visit(`/${keyword}`)).location, url);
  let link;
  for (let tries = 0; tries < 200 && !link?.clicks; tries++) {
    await sleep(25);
    ({ link } = await yourls.urlstats(made.shorturl));
  }
  assert.deepEqual(link, { shorturl: made.shorturl, url, title: made.title, timestamp: date, ip: "", clicks: 1 });
  assert.deepEqual((await yourls.dbstats())["db-stats"], { total_links: 1, total_clicks: 1 });

  const again = await yourls.shorten(url, "Another title");
  assert.deepEqual([again.status, again.code, again.shorturl], ["fail", "error:url", made.shorturl]);
});

test("a Jaunt key picks a keyword, once", async () => {
  const yourls = client((await server.api("POST /keys", {})).key);
  assert.equal((await yourls.vanity("https://example.com/first", "chosen")).shorturl, `${base}/chosen`);
  assert.equal((await yourls.vanity("https://example.com/second", "chosen")).code, "error:keyword");
  assert.equal((await server.visit("/chosen")).location, "https://example.com/first");
});

test("refusals have the fields that YOURLS gives them", async () => {
  assert.deepEqual(await client(token).expand("none"), { keyword: "none", message: "Error: short URL not found", errorCode: "404" });
  assert.deepEqual(await client(token).urlstats("none"), { statusCode: "404", message: "Error: short URL not found" });
  const refused = await client("ffffffffff").dbstats();
  assert.deepEqual([refused.errorCode, refused.message], ["403", "Please log in"]);
});
