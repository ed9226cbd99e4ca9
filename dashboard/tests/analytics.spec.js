import { readFileSync } from "node:fs";
import { expect, hostile, inspect, long, test } from "./fixtures.js";

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Version/17.5 Mobile/15E148 Safari/604.1";
const figure = (page, name) => page.locator(".stats-headline > *", { has: page.getByText(name, { exact: true }) }).locator("strong");
const card = (page, name) => page.getByRole("region", { name, exact: true });
const downloaded = async (page, control) => {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await file.path(), "utf8");
};

/** Five clicks: three on the poster, one of them from Singapore, and one each on a guarded and an untagged link. */
async function seed(jaunt) {
  const url = (campaign) => `https://example.com/?utm_campaign=${encodeURIComponent(campaign)}`;
  const variants = [hostile.slice(0, 32), "新版"].map((name) => ({ name, url: url(`=${hostile}`), weight: 1 }));
  const poster = await jaunt.api("POST /links", { url: url("x"), code: "海报", title: hostile + long, tags: [hostile], variants });
  await jaunt.api("POST /links", { url: url(long), code: "ticket", tags: [hostile], max_clicks: 9 });
  await jaunt.api("POST /links", { url: url("mail"), code: "mail" });
  await jaunt.visit("/海报", { "x-forwarded-for": "165.21.100.88", "user-agent": iPhone });
  for (const code of ["海报", "海报", "ticket", "mail"]) await jaunt.visit(`/${code}`, { referer: "https://news.example.org/" });
  await expect.poll(async () => (await jaunt.api("GET /stats")).clicks).toBe(5);
  return poster;
}

test.describe("with a few clicks", () => {
  test.use({ flags: ["--trusted-proxies", "127.0.0.1"] });

  test("rows and places filter everything, and Back and Escape undo that", async ({ page, jaunt }) => {
    const poster = await seed(jaunt);
    await jaunt.signIn(page, "spaces/1/analytics");
    await expect(figure(page, "Clicks")).toHaveText("5");
    await card(page, "Sources").getByRole("link", { name: "Direct" }).click();
    await expect(page).toHaveURL(/unknown=referrer/);
    await expect(figure(page, "Clicks")).toHaveText("1");
    await page.goBack();
    await expect(figure(page, "Clicks")).toHaveText("5");

    await page.locator("circle[data-place=SG]").click();
    await expect(page.getByRole("group", { name: "Filters" })).toContainText("Singapore");
    await expect(card(page, "Devices").getByRole("listitem")).toHaveText([/Phone 1 100%/]);
    expect((await downloaded(page, page.getByRole("link", { name: "Export these clicks" }))).trim().split("\n")).toHaveLength(2);
    await page.keyboard.press("Escape");
    await expect(figure(page, "Clicks")).toHaveText("5");

    await card(page, "Links").getByRole("link", { name: "Domain" }).click();
    await card(page, "Links")
      .getByRole("link", { name: /127.0.0.1.* 5 / })
      .click();
    await expect(page).toHaveURL(/links=domain&domain=127/);

    await card(page, "Campaigns").getByRole("button", { name: "Show all" }).click();
    await expect(page.getByRole("dialog").getByRole("row")).toHaveCount(4);
    await inspect(page, "analytics-all");
    expect(await downloaded(page, page.getByRole("button", { name: "Download as CSV" }))).toContain(
      `"'=${hostile.replace('"', '""')}",3,2`,
    );
    await page.getByRole("dialog").getByRole("link", { name: "mail" }).click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await expect(figure(page, "Clicks")).toHaveText("1");

    await page.goto(`${jaunt.url}/-/spaces/1/analytics?link_id=${poster.id}&tag=${encodeURIComponent(hostile)}`);
    await expect(page.getByRole("group", { name: "Filters" })).toContainText(`Tag ${hostile} Link /海报`);
    await expect(page.locator(".stats-variants a")).toHaveText([/50% planned/, /新版.*50% planned/]);
    await inspect(page, "analytics-link");
  });

  test("a shared link shows its scope to a stranger until it is revoked", async ({ page, context, jaunt, provoked }) => {
    await seed(jaunt);
    await jaunt.signIn(page, `spaces/1/analytics?tag=${encodeURIComponent(hostile)}`);
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByLabel("Name").fill(hostile + long);
    await page.getByLabel("Expires").selectOption("In a week");
    await inspect(page, "share-new");
    await page.getByRole("button", { name: "Make a shared link" }).click();
    const address = await page.getByRole("dialog").locator("code").innerText();
    const [share] = (await jaunt.api("GET /shares")).items;
    expect([share.tag, Math.round((Date.parse(share.expires_at) - Date.now()) / 86_400_000)]).toEqual([hostile, 7]);

    await expect(page.getByRole("button", { name: "Revoke" })).toBeVisible();
    const session = await context.cookies();
    await context.clearCookies();
    await page.goto(address);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(hostile + long);
    await expect(figure(page, "Clicks")).toHaveText("4");
    await expect(card(page, "Links").getByRole("listitem")).toHaveText([/海报/, /^Link \d+/]);
    await inspect(page, "shared");
    await card(page, "Links").getByRole("link", { name: "海报" }).click();
    await expect(figure(page, "Clicks")).toHaveText("3");
    await expect(page.getByRole("group", { name: "Filters" })).toContainText("/海报");

    await context.addCookies(session);
    await page.goto(`${jaunt.url}/-/spaces/1/analytics`);
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByRole("button", { name: "Revoke" }).click();
    await inspect(page, "share-revoke");
    await page.getByRole("dialog", { name: "Revoke this" }).getByRole("button", { name: "Revoke" }).click();
    await expect(page.getByText("Nothing is shared yet.")).toBeVisible();
    provoked.push(404);
    await page.goto(address);
    await expect(page.getByText("This shared link does not work")).toBeVisible();
    await inspect(page, "shared-closed");
  });
});

test("a viewer sees the first click arrive, and a hidden tab gives up its stream", async ({ page, jaunt }) => {
  const { id } = await jaunt.api("POST /links", { url: "https://example.com/", code: "new" });
  const viewer = await jaunt.api("POST /accounts", { username: "viewer" });
  await jaunt.api(`PUT /spaces/1/members/${viewer.id}`, { role: "viewer" });
  await jaunt.signIn(page, `spaces/1/analytics?link_id=${id}`, viewer.id);
  await expect(page.getByRole("group", { name: "Filters" })).toContainText("/new");
  await expect(page.getByText("Waiting for the first click.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Share" })).toHaveCount(0);
  await inspect(page, "analytics-empty");
  await jaunt.visit("/new");
  await expect(page.locator(".stats-live li")).toHaveCount(1);
  await expect(figure(page, "Clicks")).toHaveText("1", { timeout: 30_000 });

  await page.getByRole("slider").press("Home");

  // A headless tab is never hidden, so the page is only told that it is.
  const setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  await Promise.all([
    page.waitForEvent("requestfailed", (request) => request.url().includes("/clicks/live")),
    page.evaluate(setHidden, true),
  ]);
  await jaunt.visit("/new");
  await page.evaluate(setHidden, false);
  await expect(page.locator(".stats-live li")).toHaveCount(2);
  await expect(figure(page, "Clicks")).toHaveText("2", { timeout: 30_000 });
  await page.getByRole("slider").press("ArrowRight");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuenow", "1");
});

test.describe("with the sample data, in Taipei", () => {
  test.use({ flags: ["--demo"], timezoneId: "Asia/Taipei" });

  test("keys choose ranges in the viewer's zone, and read the chart", async ({ page, context, jaunt }) => {
    const day = (ago) => new Date(Date.now() - ago * 86_400_000).toLocaleDateString("sv", { timeZone: "Asia/Taipei" });
    const stats = (from, to) => jaunt.api(`GET /stats?from=${from}&to=${to}&tz=Asia/Taipei&compare=previous&group_by=day`);
    const shown = (n) => n.toLocaleString("en-US");
    await jaunt.signIn(page, "spaces/1/analytics");
    await expect(page.locator("path.visited[data-place=US]")).toBeVisible();
    await page.getByRole("slider").focus();
    await expect(page.locator(".stats-tip")).toContainText("so far");
    await inspect(page, "analytics");

    await page.keyboard.press("e");
    const yesterday = await stats(day(1), day(1));
    await expect(figure(page, "Clicks")).toHaveText(shown(yesterday.clicks));
    await expect(card(page, "Overview")).toContainText(`${shown(yesterday.previous.clicks)} before`);

    await page.keyboard.press("c");
    await page.getByLabel("First day").fill(day(5));
    await page.getByLabel("Last day").fill(day(9));
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(page.getByRole("alert")).toHaveText("The last day lies before the first.");
    await inspect(page, "analytics-range");
    await page.getByLabel("Last day").fill(day(2));
    await page.getByRole("button", { name: "Apply" }).click();
    const { visitors, rows, previous } = await stats(day(5), day(2));
    await expect(figure(page, "Visitors")).toHaveText(shown(visitors));
    await figure(page, "Visitors").click();
    const chart = page.getByRole("slider", { name: "Visitors over time" });
    await chart.press("Home");
    await chart.press("ArrowRight");
    await expect(chart).toHaveAttribute(
      "aria-valuetext",
      new RegExp(`: ${shown(rows[1].visitors)}; .*: ${shown(previous.rows[1].visitors)}$`),
    );
    await page.getByRole("button", { name: "Show as a table" }).click();
    await expect(page.getByRole("dialog").locator("td:nth-child(2)")).toHaveText(rows.map((row) => shown(row.clicks)));

    await context.addCookies([{ name: "jaunt_lang", value: "zh-Hant", url: jaunt.url }]);
    await page.goto(`${jaunt.url}/-/spaces/1/analytics?range=all&devices=language`);
    await expect(card(page, "裝置")).toContainText("英文");
    await inspect(page, "analytics-chinese");
  });
});
