import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, hostile, inspect, long, test } from "./fixtures.js";
import { addOwner, callWith, choose, dialogOf, openSection, press, statusOf, submit, takeSecret } from "./managing.js";
import { password } from "./server.js";

async function seek(page, label, text) {
  await page.getByRole("searchbox", { name: label }).fill(text);
  await page.keyboard.press("Enter");
}

test("a reported link is banned, and undoing brings it back", async ({ page, browser, jaunt }) => {
  const url = `https://bank.example.com.prize.example/${"win/".repeat(40)}`;
  const link = await jaunt.api("POST /links", { url, code: "prize", title: long, expired_url: "https://other.example/" });
  const visitor = await (await browser.newContext()).newPage();
  await visitor.goto(`${jaunt.url}/-/report`);
  await visitor.getByLabel("Short link").fill(link.short_url);
  await visitor.getByLabel("What is wrong with it?").selectOption("phishing");
  await visitor.getByLabel("Note").fill(hostile + long);
  await Promise.all([visitor.waitForEvent("load"), press(visitor, "Send the report")]);
  await visitor.context().close();

  await jaunt.signIn(page, "admin/review");
  const item = page.getByRole("article");
  for (const text of [url, "https://other.example/", "Phishing × 1", hostile]) await expect(item).toContainText(text);
  await expect(page.locator("main a:not([href^='/-/admin/'])")).toHaveCount(0);
  await inspect(page, "review");
  const ban = async () => {
    await press(item, "Ban the link");
    await expect(item).toContainText("Link banned");
    expect(await statusOf(jaunt, "prize")).toBe(403);
  };
  await ban();
  await press(item, "Undo");
  await item.getByLabel("Note for administrators").fill(hostile);
  expect(await statusOf(jaunt, "prize")).toBe(302);
  await ban();
  await page.reload();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();

  await openSection(page, "Verdicts");
  await expect(page.getByRole("row", { name: hostile })).toContainText("/prize");
  await inspect(page, "verdicts");
  await press(page, "Undo");
  await expect(page.getByText("Undone", { exact: true })).toHaveCount(2);
  expect(await statusOf(jaunt, "prize")).toBe(302);
});

test("a link that nobody reported is judged, but never by a destination that was not shown", async ({ page, jaunt, provoked }) => {
  const { space } = await addOwner(jaunt, "owner", "shop");
  const link = await jaunt.api("POST /links", { url: "https://example.com/", code: "sale", space: space.id });
  await jaunt.signIn(page, "admin/review");
  await seek(page, "Judge any short link", link.short_url);
  const item = page.getByRole("article");
  await expect(item).toContainText("https://example.com/");
  await jaunt.api("PATCH /links/sale", { url: "https://swapped.example/" });
  provoked.push(409);
  await press(item, "Allow");
  await expect(item).toContainText("https://swapped.example/");
  expect((await jaunt.api("GET /review/verdicts")).items).toEqual([]);
  await press(item, "Warn visitors");
  await expect(item).toContainText("Behind a warning");
  expect(await statusOf(jaunt, "sale")).toBe(200);

  await page.reload();
  await choose(page, link.short_url, "Ban the space");
  await inspect(page, "ban");
  await submit(page, "Ban");
  expect(await statusOf(jaunt, "sale")).toBe(403);
  await item.getByRole("link", { name: "shop" }).click();
  await expect(page.getByRole("row", { name: "shop" })).toContainText("Banned");
  await inspect(page, "spaces");
  await choose(page, "shop", "Lift the ban");
  await expect.poll(() => statusOf(jaunt, "sale")).toBe(200);
});

test("an account is made, given a password, signed out, banned and deleted", async ({ page, playwright, jaunt }) => {
  const name = "王" + "x".repeat(60);
  await jaunt.signIn(page, "admin/accounts");
  await press(page, "New account");
  await dialogOf(page).getByLabel("Username").fill(name);
  await submit(page, "Make the account");
  await expect(dialogOf(page)).toContainText("Not chosen yet");
  await inspect(page, "reset");
  await submit(page, "Make the link");
  const newcomer = await playwright.request.newContext();
  await newcomer.post(await takeSecret(page), { form: { password }, maxRedirects: 0 });
  const [{ id }] = (await jaunt.api(`GET /accounts?username=${name}`)).items;
  const own = async () => (await newcomer.get(`${jaunt.url}/api/v1/accounts/${id}`)).status();
  expect(await own()).toBe(200);
  await choose(page, name, "Sign out everywhere");
  await submit(page, "Sign out everywhere");
  expect(await own()).toBe(401);

  const { key } = await jaunt.api("POST /keys", { kind: "account", account: id });
  const byKey = async (path) => (await callWith(jaunt, key, path)).status;
  await choose(page, name, "Ban the account");
  await submit(page, "Ban");
  expect(await byKey("/keys/current")).toBe(401);
  await expect(page.getByRole("row", { name })).toContainText("Banned");
  await inspect(page, "accounts");
  await choose(page, name, "Lift the ban");
  await expect.poll(() => byKey("/status")).toBe(403);
  await choose(page, name, "Edit the username or role");
  await dialogOf(page).getByLabel("Role").selectOption("administrator");
  await submit(page, "Save");
  expect(await byKey("/status")).toBe(200);

  await seek(page, "Exact username or ID", name);
  await expect(page.locator("tbody tr")).toHaveCount(1);
  await choose(page, name, "Delete the account");
  await page.getByLabel("To confirm").fill(name);
  await submit(page, "Delete for good");
  await expect(page.getByText("There is no such account")).toBeVisible();
  await openSection(page, "Audit log");
  await expect(page.getByText(`deleted Account ${id}`)).toBeVisible();
  await inspect(page, "whole-audit");
});

test("quotas, sequences and service keys are set", async ({ page, jaunt }) => {
  const shorten = () => jaunt.api("POST /links", { url: "https://example.com/" });
  await shorten();
  await jaunt.signIn(page, "admin/quotas");
  await seek(page, "Exact handle or ID", "main");
  await press(page, "Change the limits");
  await page.getByLabel("Links", { exact: true }).selectOption("own");
  await page.getByLabel("Limit of Links").fill("1");
  await inspect(page, "limits");
  await submit(page, "Save");
  await expect(page.getByText("Used up")).toBeVisible();
  await expect(shorten()).rejects.toThrow("quota_exceeded");
  await inspect(page, "quotas");
  await press(page, "Change the limits");
  await page.getByLabel("Links", { exact: true }).selectOption("default");
  await submit(page, "Save");
  expect((await jaunt.api("GET /spaces/1/quotas")).links).toMatchObject({ limit: null, overridden: false });

  await openSection(page, "Sequences");
  await press(page, "New sequence");
  await page.getByLabel("Name").fill("orders");
  await page.getByLabel("First ID").fill("5000");
  await submit(page, "Make the sequence");
  await expect(page.getByRole("row", { name: "orders" })).toContainText("5,000");
  await inspect(page, "sequences");
  await openSection(page, "API keys");
  await press(page, "New key");
  await page.getByLabel("Name", { exact: true }).fill("shop");
  await page.getByLabel("Sequences").fill("orders, shop.*");
  await submit(page, "Make the key");
  expect(await (await callWith(jaunt, await takeSecret(page), "/sequences/orders")).json()).toMatchObject({ start: 5000 });
  await inspect(page, "all-keys");
});

test("any space's domain is approved, the default domain gets a page, and a webhook hears of all spaces", async ({ page, jaunt }) => {
  const { space } = await addOwner(jaunt, "owner", "shop");
  await jaunt.api("POST /domains", { host: "go.example.com", space: space.id });
  await jaunt.signIn(page, "admin/domains");
  await press(page, "Approve without proof");
  await submit(page, "Approve");
  expect(await jaunt.api("GET /domains/go.example.com")).toMatchObject({ status: "active", space: space.id });
  await choose(page, "127.0.0.1", "Edit its pages");
  await page.getByRole("combobox", { name: "Unknown link" }).selectOption("message");
  await page.getByLabel("Title").fill("Try our search");
  await submit(page, "Save");
  expect(await (await jaunt.visit("/unknown")).text()).toContain("Try our search");

  await openSection(page, "Webhooks");
  await press(page, "New webhook");
  await page.getByLabel("URL").fill("https://hooks.example/");
  await page.getByLabel("Any change to a link").uncheck();
  await press(page, "Make the webhook");
  await expect(page.getByRole("alert")).toContainText("at least one");
  await page.getByLabel("Blocklists").check();
  await submit(page, "Make the webhook");
  expect((await jaunt.api("GET /webhooks")).items).toMatchObject([{ space: null, events: ["blocklist.*"] }]);
});

function writeFeed(path, hosts) {
  writeFileSync(`${path}.new`, Array.from({ length: hosts }, (_, i) => `bad${i}.example\n`).join(""));
  renameSync(`${path}.new`, path);
}

const withFeed = test.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright demands the pattern.
  feed: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "jaunt-"));
    writeFeed(join(folder, "hosts"), 100);
    await use(join(folder, "hosts"));
    rmSync(folder, { recursive: true });
  },
  flags: ({ feed }, use) => use(["--blocklist-feeds", feed, "--blocklist-refresh", "1s"]),
});

withFeed("an entry blocks a link, and health tells of a feed that shrank until it is accepted", async ({ page, jaunt, feed }) => {
  await jaunt.api("POST /links", { url: "https://www.shady.example/", code: "offer" });
  await jaunt.signIn(page, "admin/blocklists");
  await seek(page, "URL", "https://bad7.example/");
  await expect(page.getByText("Blocked by the feed")).toBeVisible();
  await seek(page, "URL", "https://www.shady.example/");
  await expect(page.getByText("Nothing objects to it")).toBeVisible();
  await press(page, "Add an entry");
  await page.getByRole("textbox", { name: "Host" }).fill("shady.example");
  await page.getByLabel("Note for administrators").fill(hostile + long);
  await submit(page, "Add");
  await expect(page.getByText("Blocked by the entry shady.example")).toBeVisible();
  expect(await statusOf(jaunt, "offer")).toBe(403);
  await inspect(page, "blocklists");
  await press(page, "Remove");
  await expect.poll(() => statusOf(jaunt, "offer")).toBe(302);
  await press(page, "Undo");
  await expect.poll(() => statusOf(jaunt, "offer")).toBe(403);

  writeFeed(feed, 5);
  const feedState = async () => (await jaunt.api("GET /blocklist/status")).feeds[0];
  await expect.poll(feedState).toMatchObject({ entries: 100, held: 5 });
  await openSection(page, "Health");
  await expect(page.getByText("Something needs your attention")).toBeVisible();
  await inspect(page, "health");
  await press(page, "Accept the shorter list");
  await submit(page, "Accept");
  await expect(page.getByText("All is well")).toBeVisible();
  expect(await feedState()).toMatchObject({ entries: 5 });
});
