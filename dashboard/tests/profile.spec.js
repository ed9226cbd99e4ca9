import { expect, hostile, inspect, long, test } from "./fixtures.js";
import { browser as userAgent } from "./server.js";

const labelsOf = async (jaunt) => (await jaunt.api("GET /spaces/1/page")).links.map(({ code, label }) => `${code}=${label}`);

/** Says whether the page would ask before it is left, in the task that follows a click. */
async function warnsRightAfterClick(button) {
  button.click();
  await new Promise((resolve) => setTimeout(resolve));
  return !dispatchEvent(new Event("beforeunload", { cancelable: true }));
}

test("an owner fills and publishes a page, and a visitor clicks through it", async ({ page, jaunt, provoked, browser }) => {
  const url = `${jaunt.url.replace("127.0.0.1", "localhost")}/-/healthy`;
  for (const [code, more] of Object.entries({ one: { title: "First" }, two: { title: long }, 新品: { title: hostile, paused: true } })) {
    await jaunt.api("POST /links", { url, code, ...more });
  }
  await jaunt.signIn(page, "spaces/1/page");
  await expect(page.getByText("The page has no links")).toBeVisible();
  await inspect(page, "page-empty");

  await page.getByRole("button", { name: "Add links" }).click();
  await page.getByRole("checkbox", { name: "/two" }).check();
  await page.getByRole("checkbox", { name: "/新品" }).check();
  await inspect(page, "page-picker");
  await page.getByRole("searchbox").fill("first");
  await expect(page.getByRole("checkbox")).toHaveCount(1);
  await page.getByRole("checkbox").check();
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByText("Not shown while the link is paused.")).toBeVisible();

  await page.getByRole("button", { name: "Use its title" }).last().click();
  await page.getByRole("button", { name: /Move .*one up/ }).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.getByLabel(/Label of .*two/).fill(long);
  await page.getByLabel("Name").fill(hostile);
  await page.getByLabel("Description").fill(long);
  const preview = page.getByRole("region", { name: "Preview of the page" });
  await expect(preview.getByRole("listitem")).toHaveText(["First", long]);

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Public page" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("up to 100 characters");
  await expect(page.getByLabel(/Label of .*two/)).toBeFocused();
  await inspect(page, "page-refused");
  await page.getByLabel(/Label of .*two/).fill(hostile);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Not saved yet")).toBeHidden();
  expect(await labelsOf(jaunt)).toEqual(["one=First", `two=${hostile}`, "新品="]);

  provoked.push(422);
  const file = page.locator("input[type=file]");
  await file.setInputFiles({ name: "logo.png", mimeType: "image/png", buffer: Buffer.from("<svg/>") });
  await expect(page.getByRole("alert")).toContainText("must be a PNG");
  await file.setInputFiles({ name: "logo.png", mimeType: "image/png", buffer: await page.screenshot() });
  await expect(preview.locator("img")).toHaveJSProperty("naturalWidth", 400);

  expect((await jaunt.visit("/@main")).status).toBe(404);
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByRole("link", { name: "Open the page" })).toHaveAttribute("href", `${jaunt.url}/@main`);

  const visitor = await browser.newPage({
    javaScriptEnabled: false,
    userAgent,
  });
  await visitor.goto(`${jaunt.url}/@main`);
  await expect(visitor.getByRole("heading")).toHaveText(hostile);
  await expect(visitor.getByRole("listitem")).toHaveText(["First", hostile]);
  await visitor.getByRole("link", { name: "First" }).click();
  await expect(visitor).toHaveURL(url);
  await visitor.close();
  await expect.poll(async () => (await jaunt.api("GET /clicks")).items.map((click) => click.referrer_url)).toEqual([`${jaunt.url}/@main`]);

  await page.getByRole("button", { name: "Remove the picture" }).click();
  await inspect(page, "page-remove-picture");
  await page.getByRole("dialog").getByRole("button", { name: "Remove the picture" }).click();
  await expect(preview.locator("img")).toHaveCount(0);
  await page.goto(`${jaunt.url}/@main`);
  await inspect(page, "public-page-long");
  await page.goBack();
  await page.getByRole("button", { name: "Unpublish" }).click();
  await expect.poll(async () => (await jaunt.visit("/@main")).status).toBe(404);
});

test("an editor drags and removes links, and a viewer only looks", async ({ page, jaunt }) => {
  const links = ["a", "b", "c"].map((code) => ({ code, label: code }));
  for (const { code } of links) await jaunt.api("POST /links", { url: "https://example.com/", code });
  await jaunt.api("PUT /spaces/1/page/links", { links });
  const { id } = await jaunt.api("POST /accounts", { username: "member" });
  await jaunt.api(`PUT /spaces/1/members/${id}`, { role: "editor" });
  await page.setViewportSize({ width: 1280, height: 1400 });
  await jaunt.signIn(page, "spaces/1/page", id);
  await expect(page.getByLabel("Name")).toBeDisabled();
  await expect(page.getByRole("button", { name: /Publish|picture/ })).toHaveCount(0);

  expect(await page.getByRole("button", { name: /Take .*a off/ }).evaluate(warnsRightAfterClick)).toBe(true);
  expect(await page.getByRole("button", { name: "Discard" }).evaluate(warnsRightAfterClick)).toBe(false);

  await page.locator(".profile-grip").first().hover();
  await page.mouse.down();
  await page.mouse.move(300, 1390, { steps: 20 });
  await page.mouse.up();
  await page.getByRole("button", { name: /Take .*b off/ }).click();
  await expect(page.getByRole("button", { name: /Take .*c off/ })).toBeFocused();
  await page.getByRole("button", { name: "Save" }).click();
  await expect.poll(() => labelsOf(jaunt)).toEqual(["c=c", "a=a"]);

  await jaunt.api(`PUT /spaces/1/members/${id}`, { role: "viewer" });
  await expect(page.getByText("Not saved yet")).toBeHidden();
  await page.reload();
  await expect(page.getByLabel(/Label of .*c$/)).toBeDisabled();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(1);
});

test.describe("the demo, in Chinese", () => {
  test.use({ flags: ["--demo"], locale: "zh-CN" });

  test("has a published page with an avatar", async ({ page, jaunt }) => {
    await jaunt.signIn(page, "spaces/1/page");
    await expect(page.getByText("链接暂停期间不显示。")).toBeVisible();
    await inspect(page, "page-demo");
    await page.goto(`${jaunt.url}/@main`);
    await expect(page.getByRole("listitem")).toHaveCount(6);
    await expect(page.locator("img")).toHaveJSProperty("naturalWidth", 400);
    await inspect(page, "public-page");
    await page.getByRole("link", { name: "举报链接" }).click();
    await expect(page).toHaveURL(/-\/report$/);
  });
});
