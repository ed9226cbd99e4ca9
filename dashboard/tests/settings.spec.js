import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createPlainServer } from "node:net";
import { createInterface } from "node:readline";
import { expect, hostile, inspect, long, test } from "./fixtures.js";
import { addOwner, callWith, choose, dialogOf, openSection, press, statusOf, submit, takeSecret } from "./managing.js";
import { password } from "./server.js";

test("an invited newcomer chooses a password and lands in the space", async ({ page, browser, jaunt }) => {
  const space = await jaunt.api("POST /spaces", { handle: "team", name: hostile });
  await jaunt.signIn(page, `spaces/${space.id}/settings/members`);
  const invite = async () => {
    await press(page, "Invite someone");
    await page.getByLabel("Role").selectOption("viewer");
    await submit(page, "Make the link");
  };
  await invite();
  await inspect(page, "invitation-link");
  const withdrawn = await takeSecret(page);
  await press(page, "Withdraw");
  await expect(page.getByText("No open invitations")).toBeVisible();
  await invite();
  const link = await takeSecret(page);

  const guest = await (await browser.newContext()).newPage();
  expect((await guest.goto(withdrawn)).ok()).toBe(false);
  await guest.goto(link);
  await guest.getByLabel("Username").fill("小林");
  await guest.getByLabel("Password").fill(password);
  await guest.keyboard.press("Enter");
  await expect(guest).toHaveURL(new RegExp(`/spaces/${space.id}/links`));
  await guest.context().close();
  const roles = async () => (await jaunt.api(`GET /spaces/${space.id}/members`)).items.map(({ role }) => role).sort();
  expect(await roles()).toEqual(["owner", "viewer"]);

  await jaunt.api("POST /invitations", { space: space.id });
  await page.reload();
  await inspect(page, "members");
  await choose(page, "小林", "Change the role");
  await dialogOf(page).getByLabel("Role").selectOption("editor");
  await submit(page, "Save");
  expect(await roles()).toEqual(["editor", "owner"]);
  await choose(page, "小林", "Remove");
  await submit(page, "Remove");
  expect(await roles()).toEqual(["owner"]);
  await press(page, "Add by username");
  await page.getByLabel("Username").fill("小林");
  await submit(page, "Add");
  expect(await roles()).toEqual(["editor", "owner"]);
});

/** A mail server that takes every message, except for an address that starts with "gone". */
const withMail = test.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright demands the pattern.
  mailbox: async ({}, use) => {
    const lines = [];
    const server = createPlainServer((socket) => {
      let inMessage = false;
      socket.write("220 ready\r\n");
      const reader = createInterface({ input: socket, crlfDelay: Infinity }).on("error", () => socket.destroy());
      reader.on("line", (line) => {
        lines.push(line);
        if (inMessage && line !== ".") return;
        inMessage = line === "DATA";
        socket.write(`${inMessage ? 354 : line === "QUIT" ? 221 : line.startsWith("RCPT TO:<gone") ? 550 : 250} -\r\n`);
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use({ lines, port: server.address().port });
    server.close();
  },
  flags: ({ mailbox }, use) => use(["--smtp", `smtp://127.0.0.1:${mailbox.port}`, "--mail-from", "jaunt@example.com"]),
});

withMail("an invitation is mailed, or handed over if the mail is refused", async ({ page, jaunt, mailbox }) => {
  await jaunt.signIn(page, "admin/accounts");
  const invite = async (address) => {
    await press(page, "Invite someone");
    await page.getByLabel("Email address").fill(address);
    await submit(page, "Mail the invitation");
  };
  await invite("new@example.com");
  await expect(page.getByText("was mailed to new@example.com")).toBeVisible();
  expect(mailbox.lines).toContain("RCPT TO:<new@example.com>");
  await invite("gone@example.com");
  await expect(dialogOf(page)).toContainText("The mail could not be sent");
  expect((await fetch(await takeSecret(page))).status).toBe(200);
});

test("the last owner edits the space, is told what leaving loses, and leaves", async ({ page, jaunt }) => {
  const { account, space } = await addOwner(jaunt, "owner", "shop");
  for (const code of ["poster", "flyer"]) await jaunt.api("POST /links", { url: "https://example.com/", code, space: space.id });
  await jaunt.signIn(page, `spaces/${space.id}/settings`, account.id);
  await page.getByLabel("Name").fill(hostile + long);
  await page.getByLabel("Handle").fill("商店");
  await page.getByLabel("Description").fill(long);
  await press(page, "Save");
  await expect(page.getByRole("button", { name: hostile })).toBeVisible();
  expect(await jaunt.api(`GET /spaces/${space.id}`)).toMatchObject({ name: hostile + long, handle: "商店", description: long });
  await inspect(page, "general");

  await openSection(page, "Members");
  await press(page, "Invite someone");
  await expect(dialogOf(page)).toContainText("only an administrator can invite a newcomer");
  await inspect(page, "invite");
  await page.keyboard.press("Escape");

  await openSection(page, "General");
  await press(page, "Leave the space");
  await expect(dialogOf(page)).toContainText("Links2Clicks0Domains0Members1");
  await inspect(page, "leave");
  await page.getByLabel("To confirm").fill("shop");
  await press(page, "Leave and close the space");
  await expect(page.getByRole("alert")).toHaveText("That is not the same.");
  expect(await statusOf(jaunt, "poster")).toBe(302);
  await page.getByLabel("To confirm").fill("商店");
  await page.keyboard.press("Enter");
  await expect(page.getByText("You are in no space yet")).toBeVisible();
  expect(await statusOf(jaunt, "poster")).toBe(410);
});

test("a viewer is offered no controls and leaves, and an owner deletes a space", async ({ page, jaunt }) => {
  const { account, space } = await addOwner(jaunt, "reader", "own");
  await jaunt.api(`PUT /spaces/1/members/${account.id}`, { role: "viewer" });
  await jaunt.api("POST /links", { url: "https://example.com/", code: "poster", space: space.id });
  await jaunt.signIn(page, "spaces/1/settings", account.id);
  const main = page.getByRole("main");
  await expect(main.getByRole("navigation").getByRole("link")).toHaveText(["General", "Members", "Domains", "Usage"]);
  for (const [section, text] of Object.entries({ Members: "reader", Domains: "Default", Usage: "No limit" })) {
    await openSection(page, section);
    await expect(main).toContainText(text);
    await expect(main.getByRole("button")).toHaveCount(0);
  }
  await openSection(page, "General");
  await expect(main.getByRole("button")).toHaveText(["Leave the space"]);
  await press(page, "Leave the space");
  await submit(page, "Leave the space");
  await expect(page).toHaveURL(new RegExp(`/spaces/${space.id}/links`));
  expect((await jaunt.api("GET /spaces/1/members")).items).toHaveLength(1);

  await page.goto(`${jaunt.url}/-/spaces/${space.id}/settings/general`);
  await press(page, "Delete the space");
  await page.getByLabel("To confirm").fill("own");
  await submit(page, "Delete for good");
  expect(await statusOf(jaunt, "poster")).toBe(410);
});

test("a domain is claimed, approved, given pages and removed", async ({ page, jaunt, provoked }) => {
  const host = "links.of-a-rather-long-company-name.example.com";
  await jaunt.signIn(page, "spaces/1/settings/domains");
  await press(page, "Add a domain");
  await page.getByLabel("Domain", { exact: true }).fill(host);
  await submit(page, "Add");
  await expect(page.getByText((await jaunt.api(`GET /domains/${host}`)).record.value)).toBeVisible();
  provoked.push(422);
  await press(page, "Check the proof");
  await expect(page.getByRole("alert")).toContainText("DNS");
  await inspect(page, "domain-steps");
  await press(page, "Approve without proof");
  await submit(page, "Approve");

  await choose(page, host, "Edit its pages");
  await page.getByRole("combobox", { name: "Home page" }).selectOption("redirect");
  await page.getByLabel("URL").fill("javascript:alert(1)");
  await page.getByRole("combobox", { name: "Unknown link" }).selectOption("message");
  await page.getByLabel("Title").fill(hostile);
  await page.getByLabel("Text").fill(long);
  await press(page, "Save");
  await expect(page.getByLabel("URL")).toBeFocused();
  await inspect(page, "domain-pages");
  await page.getByLabel("URL").fill("https://example.org/");
  await submit(page, "Save");
  const pages = { root: { url: "https://example.org/" }, not_found: { title: hostile, text: long }, expired: null };
  expect(await jaunt.api(`GET /domains/${host}`)).toMatchObject({ status: "active", ...pages });
  await expect(page.getByText(hostile)).toBeVisible();
  await inspect(page, "domains");

  await choose(page, host, "Remove");
  await page.getByLabel("To confirm").fill(host);
  await submit(page, "Remove");
  expect((await jaunt.api("GET /domains?space=1")).items).toHaveLength(1);
});

test("a key is shown once and revoked, and the audit log tells of it", async ({ page, jaunt }) => {
  const { account, space } = await addOwner(jaunt, "owner", "shop");
  await jaunt.api("POST /links", { url: "https://example.com/", code: "poster", space: space.id });
  await jaunt.signIn(page, `spaces/${space.id}/settings/keys`, account.id);
  await press(page, "New key");
  await page.getByLabel("Name").fill(hostile + long);
  await page.getByLabel("Expires").selectOption("30");
  await submit(page, "Make the key");
  const key = await takeSecret(page);
  const made = await (await callWith(jaunt, key, "/keys/current")).json();
  expect(made).toMatchObject({ space: space.id, role: "editor", name: hostile + long });
  expect(Math.round((Date.parse(made.expires_at) - Date.now()) / 86_400_000)).toBe(30);
  await inspect(page, "keys");
  await press(page, "Revoke");
  await submit(page, "Revoke");
  expect((await callWith(jaunt, key, "/keys/current")).status).toBe(401);

  await openSection(page, "Audit log");
  await expect(page.getByText("made the link poster")).toBeVisible();
  await inspect(page, "audit");
  await page.getByLabel("What").selectOption("key.*");
  await expect(page.locator(".audit-entry p")).toHaveText([`owner revoked API key ${made.id}`, `owner made API key ${made.id}`]);
  await press(page, "Export");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "CSV" }).click()]);
  expect(readFileSync(await download.path(), "utf8").match(/\b(key|link|space)\.\w+/g)).toEqual(["key.revoked", "key.created"]);
  await page.getByLabel("Last day").fill("2020-01-01");
  await expect(page.getByText("No entries match")).toBeVisible();
});

test.describe("with a receiver", () => {
  test.use({ flags: ["--outbound-allow", "loopback"] });

  test("a webhook is made, tested, given a new secret, replayed, paused and deleted", async ({ page, jaunt }) => {
    const calls = [];
    const receiver = createServer(async (request, answer) => {
      calls.push({ headers: request.headers, body: (await request.toArray()).join("") });
      answer.setHeader("connection", "close").end();
    });
    await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${receiver.address().port}/hooks`;
    const expectSigned = ({ headers, body }, secret) => {
      const hmac = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
      expect(headers["webhook-signature"]).toBe(
        `v1,${hmac.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`).digest("base64")}`,
      );
    };

    await jaunt.signIn(page, "spaces/1/settings/webhooks");
    await press(page, "New webhook");
    await page.getByLabel("URL").fill(url);
    await page.getByLabel("Description").fill(hostile + long);
    await page.getByLabel("Clicks").check();
    await inspect(page, "webhook-form");
    await submit(page, "Make the webhook");
    const first = await takeSecret(page);
    await choose(page, url, "Send a test");
    await expect(page.locator(".delivery summary")).toContainText("Delivered");
    expectSigned(calls[0], first);
    await submit(page, "Close");

    await choose(page, url, "Replace the secret");
    await page.getByLabel("Keep the old one working").selectOption("0");
    await submit(page, "Replace the secret");
    const second = await takeSecret(page);
    await press(page, "Deliveries");
    await page.locator(".delivery summary").click();
    await press(page, "Send again");
    await expect(page.locator(".delivery summary")).toContainText(["Delivered", "Delivered"]);
    expectSigned(calls[1], second);
    expect(calls[1].body).toBe(calls[0].body);
    await inspect(page, "deliveries");
    await submit(page, "Close");

    await choose(page, url, "Pause");
    await expect(page.getByText("Paused")).toBeVisible();
    await choose(page, url, "Edit");
    await page.getByLabel("Members").check();
    await submit(page, "Save");
    const [hook] = (await jaunt.api("GET /webhooks")).items;
    expect([hook.status, hook.space, ...hook.events.sort()]).toEqual(["paused", 1, "click.batch", "link.*", "member.*"]);
    await inspect(page, "webhooks");
    await choose(page, url, "Delete");
    await submit(page, "Delete");
    expect((await jaunt.api("GET /webhooks")).items).toEqual([]);
    receiver.close();
  });
});

test("a person changes their username, makes a key, and deletes the account", async ({ page, jaunt }) => {
  const { account, space } = await addOwner(jaunt, "before", "shop");
  await jaunt.api("POST /links", { url: "https://example.com/", code: "poster", space: space.id });
  await jaunt.signIn(page, "account", account.id);
  await page.getByLabel("Username").fill("after");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Saved")).toBeVisible();
  await press(page, "New key");
  await page.getByLabel("Name", { exact: true }).fill(hostile);
  await submit(page, "Make the key");
  const key = await takeSecret(page);
  expect(await (await callWith(jaunt, key, `/accounts/${account.id}`)).json()).toMatchObject({ username: "after" });
  await inspect(page, "account");

  await press(page, "Delete the account");
  await expect(dialogOf(page)).toContainText("shopLinks1");
  await inspect(page, "account-deletion");
  await page.getByLabel("To confirm").fill("after");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/sign-in/);
  expect(await statusOf(jaunt, "poster")).toBe(410);
  expect((await callWith(jaunt, key, "/keys/current")).status).toBe(401);
});
