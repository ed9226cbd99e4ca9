import { expect, hostile, inspect, long, test } from "./fixtures.js";

test("a person without a space makes one, and switches between spaces", async ({ page, jaunt, provoked }) => {
  const account = await jaunt.api("POST /accounts", { username: "member" });
  await jaunt.signIn(page, "", account.id);
  await page.getByRole("main").getByRole("button", { name: "New space" }).click();
  await page.getByLabel("Name").fill(hostile + long);
  await page.getByLabel("Handle").fill("main");
  provoked.push(409);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is taken");
  await expect(page.getByLabel("Handle")).toBeFocused();
  await expect(page.getByLabel("Name")).toHaveValue(hostile + long);
  await inspect(page, "new-space");
  await page.getByLabel("Handle").fill("own");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/spaces\/\d+\/links/);

  await jaunt.api(`PUT /spaces/1/members/${account.id}`, { role: "viewer" });
  await page.reload();
  await page.getByRole("button", { name: hostile }).click();
  await page.getByRole("link", { name: "main" }).click();
  await expect(page).toHaveURL(/spaces\/1\/links/);
  await page.goto(`${jaunt.url}/-/`);
  await expect(page).toHaveURL(/spaces\/1\/links/);

  await page.goto(`${jaunt.url}/-/admin/accounts`);
  await expect(page.getByText("There is no such page")).toBeVisible();
  await inspect(page, "not-found");
});

test.describe("in Taiwan", () => {
  test.use({ locale: "zh-TW" });

  test("the language follows the browser until one is chosen, and so does the theme", async ({ page, jaunt, provoked }) => {
    await jaunt.signIn(page);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("連結");
    await page.getByRole("button", { name: "我的帳號" }).click();
    await page.getByLabel("佈景主題").selectOption("dark");
    await page.getByLabel("語言").selectOption("zh-Hans");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("链接");
    await expect(page.locator("html")).toHaveAttribute("lang", "zh-Hans");
    await expect(page.locator("body")).toHaveCSS("background-color", "rgb(15, 18, 22)");
    await page.getByRole("button", { name: "我的账号" }).click();
    // The list may still be loading.
    provoked.push(401);
    await page.getByRole("button", { name: "退出登录" }).click();
    await expect(page).toHaveURL(/sign-in/);
  });
});
