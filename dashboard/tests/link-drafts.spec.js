import { expect, test } from "./fixtures.js";
import { choose, dialogOf, press } from "./managing.js";

const destinationOf = (page) => page.getByPlaceholder("Paste a long URL");
const stored = async (jaunt, word) => (await jaunt.api(`GET /links?q=${word}`)).items;
const variants = ["a", "b"].map((name) => ({ name, url: `https://example.com/${name}`, weight: 1 }));

async function paste(page, text) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("Control+v");
}

test("one link's draft never passes into the next", async ({ page, jaunt, provoked }) => {
  const original = await jaunt.api("POST /links", { url: "example.com", code: "ab", password: "secret", variants });
  const name = original.short_url.replace("http://", "");
  await jaunt.signIn(page);
  const destination = destinationOf(page);
  await destination.fill("example.com/typed");
  await choose(page, name, "Duplicate");
  await expect(dialogOf(page)).toContainText("The password is not copied");
  await press(dialogOf(page), "Cancel");
  await page.getByRole("link", { name: "Settings" }).click();
  await page.goBack();
  await expect(destination).toHaveValue("example.com/typed");
  await page.getByRole("heading", { level: 1 }).click();
  await paste(page, "example.com/pasted");
  await expect(destination).toHaveValue("example.com/pasted");

  // The server makes the link, but its first answer is lost and its second is late.
  provoked.push("ERR_FAILED");
  await page.getByLabel("Expires").selectOption("In a week");
  await page.route("**/api/v1/links", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await destination.press("Enter");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  const held = new Promise((resolve) => page.route("**/api/v1/links", resolve, { times: 1 }));
  await destination.press("Enter");
  const late = await held;
  await paste(page, "example.com/next");
  await late.continue();
  await expect(page.getByText(/It expires on/)).toBeVisible();
  await expect(destination).toHaveValue("example.com/next");
  const made = await stored(jaunt, "pasted");
  expect(made.map((link) => link.variants ?? [])).toEqual([[]]);

  await choose(page, name, "Duplicate");
  await dialogOf(page).getByLabel("Code", { exact: true }).fill("twin");
  await page.keyboard.press("Enter");
  await expect(dialogOf(page)).toHaveCount(0);
  expect((await jaunt.api("GET /links/twin")).variants).toEqual(variants);
  await expect(destination).toHaveValue("example.com/next");
});

test("an edit outlasts Back and Escape, and leaves the farthest expiry alone", async ({ page, jaunt }) => {
  const link = await jaunt.api("POST /links", { url: "example.com", code: "far", expires_at: "9999-12-31T23:59:59Z" });
  await jaunt.signIn(page);
  await choose(page, link.short_url.replace("http://", ""), "Edit");
  const editor = page.getByRole("dialog", { name: /far/ });
  const question = page.getByRole("dialog", { name: "Discard" });
  await expect(editor.getByLabel("Destination")).toBeFocused();
  await editor.getByLabel("Tags").fill("one, two");
  await editor.getByLabel("Title", { exact: true }).fill("typed");
  await page.evaluate(() => history.back());
  await press(question, "Cancel");
  for (let i = 0; i < 5; i++) await page.keyboard.press("Escape", { delay: 100 });
  await press(question, "Cancel");
  await press(editor, "Save");
  await expect(editor).toHaveCount(0);
  expect(await jaunt.api("GET /links/far")).toMatchObject({ title: "typed", tags: ["one", "two"], expires_at: link.expires_at });
});

test("the focus stays in the list, and Restore takes only the chosen link", async ({ page, jaunt }) => {
  await jaunt.api("POST /links", { url: "example.com/older", code: "same" });
  await jaunt.api("DELETE /links/same");
  await jaunt.api("POST /links", { url: "example.com/other", code: "other" });
  const name = (await jaunt.api("POST /links", { url: "example.com/newer", code: "same" })).short_url.replace("http://", "");
  await jaunt.signIn(page);
  await choose(page, name, "QR code");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: `Actions for ${name}` })).toBeFocused();
  await choose(page, name, "Delete");
  await expect(page.getByRole("button", { name: /Actions for .*other/ })).toBeFocused();

  await page.getByLabel("Status").selectOption("Deleted");
  await page.getByRole("listitem").filter({ hasText: "older" }).getByRole("checkbox").check();
  await press(page.getByRole("group", { name: "Actions for the selected links" }), "Restore");
  await expect(page.getByText("A newer link has taken its code")).toBeVisible();
  expect((await jaunt.visit("/same")).status).toBe(410);
  await page.getByRole("listitem").filter({ hasText: "newer" }).getByRole("checkbox").check();
  await press(page.getByRole("group", { name: "Actions for the selected links" }), "Restore");
  await expect(page.getByText("Restored 1 link.")).toBeVisible();
  expect((await jaunt.visit("/same")).headers.get("location")).toBe("https://example.com/newer");
});

test.describe("with a longest expiry", () => {
  test.use({ flags: ["--max-expiry", "30d"] });

  test("a link can be extended to it", async ({ page, jaunt }) => {
    const days = (count) => Date.now() + count * 86400_000;
    await jaunt.api("POST /links", { url: "example.com", code: "soon", expires_at: new Date(days(1)) });
    await jaunt.signIn(page, "spaces/1/links?edit=soon");
    await dialogOf(page).getByLabel("Expires").selectOption("In 30 days");
    await press(dialogOf(page), "Save");
    await expect(dialogOf(page)).toHaveCount(0);
    expect(Date.parse((await jaunt.api("GET /links/soon")).expires_at)).toBeGreaterThan(days(29));
  });
});
