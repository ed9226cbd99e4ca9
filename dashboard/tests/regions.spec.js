import { expect, inspect, test as alone } from "./fixtures.js";
import { choose, dialogOf, press } from "./managing.js";
import { twoRegions } from "./regions.js";

const test = alone.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright demands the pattern.
  regions: ({}, use) => twoRegions(use),
  jaunt: ({ regions }, use) => use(regions.second),
});

test("a provisional code and handle are lost, and their owner is told", async ({ page, regions, jaunt }) => {
  await jaunt.signIn(page, "admin/regions");
  await expect(page.getByRole("row", { name: /Region 1/ })).toContainText("In step");
  regions.cut();
  await regions.first.api("POST /links", { url: "https://example.com/first", code: "spring" });
  await regions.first.api("POST /spaces", { handle: "acme" });
  const space = await jaunt.api("POST /spaces", { handle: "acme" });

  const settings = await page.context().newPage();
  await settings.goto(`${jaunt.url}/-/spaces/${space.id}/settings`);
  await expect(settings.getByText("Not every region has seen this handle")).toBeVisible();

  await page.goto(`${jaunt.url}/-/spaces/${space.id}/links`);
  await page.evaluate(() => navigator.clipboard.writeText("untouched"));
  await jaunt.api("POST /links", { url: "https://example.com/kept", code: "kept", space: space.id });
  await page.reload();
  await page.getByLabel("Destination").fill("https://example.com/second");
  await page.getByLabel("Code", { exact: true }).fill("spring");
  await press(page, "Shorten");
  const row = page.getByRole("listitem").filter({ hasText: "example.com/second" });
  await expect(row).toContainText("Provisional");
  await row.getByRole("button", { name: /^Copy/ }).click();
  await expect(dialogOf(page)).toContainText("Wait before you print or share it");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("untouched");
  await press(dialogOf(page), "Copy anyway");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${jaunt.url}/spring`);
  await inspect(page, "provisional");
  await choose(page, `${new URL(jaunt.url).host}/spring`, "QR code");
  await expect(dialogOf(page)).toContainText("Not every region has seen this code");

  regions.heal();
  await expect(dialogOf(page).locator(".link-qr-name")).toContainText(/spring-\w+/, { timeout: 60_000 });
  await page.keyboard.press("Escape");
  await expect(row).toContainText(/spring-\w+/);
  await expect(page.getByText("Provisional")).toHaveCount(0);
  await expect(settings.getByLabel("Handle")).toHaveValue(/^acme-\w+$/);
  await expect(settings.getByText("Provisional")).toHaveCount(0);
  await settings.close();

  const notice = page.locator(".notice").filter({ hasText: "the code spring on" });
  await expect(notice).toContainText(/now has the code spring-\w+/);
  await expect(page.getByText("gave out the handle acme first")).toBeVisible();
  await inspect(page, "conflicts");
  await press(notice, "Dismiss");
  await expect(notice).toHaveCount(0);

  await page.goto(`${jaunt.url}/-/admin/regions`);
  await expect(page.getByRole("heading", { name: "Open conflicts: 1" })).toBeVisible();
  await inspect(page, "regions");
  await press(page, "Dismiss");
  await expect(page.getByText("No open conflicts")).toBeVisible();
});

alone("a server without regions has no page for them", async ({ page, jaunt }) => {
  await jaunt.signIn(page, "admin/health");
  await expect(page.getByRole("link", { name: "Health" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Regions" })).toHaveCount(0);
});
