import { expect, hostile, inspect, long, test } from "./fixtures.js";

const rowsOf = (page) => page.getByRole("list", { name: /^(Links|链接)$/ }).getByRole("listitem");

test("the list is searched, filtered, sorted and paged, and Back works", async ({ page, jaunt }) => {
  const links = Array.from({ length: 55 }, (_, i) => ({
    url: `example.com/${i}`,
    code: `n${i}`,
    tags: i < 3 ? [hostile] : [],
    paused: i === 0,
  }));
  await jaunt.api("POST /bulk/links", {
    links: [...links, { url: `example.org/${long}`, code: "x".repeat(128), title: hostile + long, tags: [long.slice(-120)] }],
  });
  await jaunt.signIn(page);
  const rows = rowsOf(page);
  await expect(rows).toHaveCount(50);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(rows).toHaveCount(56);

  await page.getByLabel("Tag", { exact: true }).selectOption(hostile);
  await expect(rows).toHaveCount(3);
  await page.getByLabel("Order").selectOption("Oldest first");
  await expect(rows.first()).toContainText("/n0");
  await page.getByLabel("Status").selectOption("Paused");
  await expect(rows).toHaveCount(1);
  await page.reload();
  await expect(rows).toHaveCount(1);
  await page.goBack();
  await expect(rows).toHaveCount(3);

  await page.getByRole("heading", { level: 1 }).click();
  await page.keyboard.press("/");
  await page.keyboard.type("发布会");
  await expect(page.getByText("No link matches")).toBeVisible();
  await page.getByLabel("Tag", { exact: true }).selectOption("Any tag");
  await expect(rows).toContainText([hostile]);
  await inspect(page, "links-long");
});

test("bulk actions can be undone", async ({ page, jaunt }) => {
  await jaunt.api("POST /bulk/links", {
    links: ["a", "b", "c"].map((code) => ({ url: "example.com", code, tags: code === "a" ? ["own", "new"] : [] })),
  });
  await jaunt.signIn(page);
  const bar = page.getByRole("group", { name: "Actions for the selected links" });
  const selectAll = () => page.getByLabel("Select the 3 links shown").check();
  const undo = async () => {
    await page.getByRole("button", { name: "Undo" }).click();
    await expect(page.getByText("Undone.")).toBeVisible();
  };
  const stored = async (field) => (await jaunt.api("GET /links?sort=code")).items.map((link) => link[field]);

  await page.getByLabel(/^Select .*\/a$/).check();
  await page.getByLabel(/^Select .*\/b$/).check();
  await inspect(page, "links-selected");
  await bar.getByRole("button", { name: "Delete" }).click();
  await expect(rowsOf(page)).toHaveCount(1);
  expect((await jaunt.visit("/a")).status).toBe(410);
  await inspect(page, "links-undo");
  await page.keyboard.press("Control+z");
  await expect(rowsOf(page)).toHaveCount(3);
  expect((await jaunt.visit("/a")).status).toBe(302);

  await selectAll();
  await bar.getByRole("button", { name: "Tags" }).click();
  await page.getByRole("dialog").getByLabel("Tags").fill("new");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Changed the tags of 3 links.")).toBeVisible();
  expect((await stored("tags")).map((tags) => tags.toSorted())).toEqual([["new", "own"], ["new"], ["new"]]);
  await undo();
  expect((await stored("tags")).map((tags) => tags.toSorted())).toEqual([["new", "own"], [], []]);

  const expiries = await stored("expires_at");
  await selectAll();
  await bar.getByRole("button", { name: "Expiry" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Changed the expiry of 3 links.")).toBeVisible();
  expect(await stored("expires_at")).toEqual([null, null, null]);
  await undo();
  expect(await stored("expires_at")).toEqual(expiries);
});

test("a viewer reads, and a failure can be retried", async ({ page, context, jaunt, provoked }) => {
  const viewer = await jaunt.api("POST /accounts", { username: "viewer" });
  await jaunt.api(`PUT /spaces/1/members/${viewer.id}`, { role: "viewer" });
  await jaunt.api("POST /links", { url: "example.com", code: "a" });
  await jaunt.signIn(page, "", viewer.id);
  await expect(rowsOf(page)).toHaveCount(1);
  await expect(page.getByRole("button", { name: "Shorten" })).toHaveCount(0);
  await expect(page.getByRole("checkbox")).toHaveCount(0);

  provoked.push("ERR_INTERNET_DISCONNECTED");
  await context.setOffline(true);
  await page.getByLabel("Order").selectOption("By code");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await inspect(page, "links-failed");
  await context.setOffline(false);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(rowsOf(page)).toHaveCount(1);
});

test.describe("the demo", () => {
  test.use({ flags: ["--demo"] });

  test("shows sparklines, and warns of dead and expiring links", async ({ page, context, jaunt }) => {
    await jaunt.signIn(page);
    await expect(page.getByText("This is a demo with sample data")).toBeVisible();
    await expect(page.locator(".link-sparkline polyline").first()).toBeVisible();
    await expect(page.getByText(/still in use, but expires? within/)).toBeVisible();
    await inspect(page, "links-demo");
    await page.locator(".notice", { hasText: "dead destination" }).getByRole("link").click();
    await expect(rowsOf(page)).toContainText(["Dead destination"]);

    await context.addCookies([{ name: "jaunt_lang", value: "zh-Hans", url: jaunt.url }]);
    await page.goto(`${jaunt.url}/-/`);
    await expect(rowsOf(page).first()).toContainText("次点击");
    await inspect(page, "links-chinese");
  });
});
