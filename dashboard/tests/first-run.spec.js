import { expect, inspect, test } from "./fixtures.js";
import { password } from "./server.js";

test("the link that the server prints leads to a first short link, by keyboard alone", async ({ page, jaunt }) => {
  await page.goto(jaunt.firstLink);
  await inspect(page, "first-password");
  await expect(page.getByLabel("New password")).toBeFocused();
  await page.keyboard.type(password);
  await page.keyboard.press("Enter");

  await expect(page.getByText("No links yet")).toBeVisible();
  await inspect(page, "links-empty");
  await expect(page.getByLabel("Destination")).toBeFocused();
  await page.keyboard.type("example.com/first");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/Copied to the clipboard. It expires on/)).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(new RegExp(`^${jaunt.url}/\\w{7}$`));
  expect((await jaunt.visit(new URL(copied).pathname)).headers.get("location")).toBe("https://example.com/first");
  await inspect(page, "links-first");

  await page.goto(jaunt.url);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Links");
});
