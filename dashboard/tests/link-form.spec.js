import { expect, hostile, inspect, long, test } from "./fixtures.js";

const open = (dialog, section) => dialog.locator("summary", { hasText: section }).click();

async function addChip(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

test("a code's availability shows as it is typed, and a refused form keeps its text", async ({ page, jaunt, provoked }) => {
  await jaunt.api("POST /links", { url: "example.com", code: "taken" });
  await jaunt.signIn(page);
  const composer = page.getByRole("region", { name: "New link" });
  await composer.getByLabel("Code").fill("taken");
  await expect(composer.getByText(/is taken/)).toBeVisible();
  await composer.getByLabel("Code").fill("春季/sale");
  await expect(composer.getByText("Available")).toBeVisible();
  await expect(composer.getByRole("img", { name: /QR code of .*%E6%98%A5%E5%AD%A3\/sale/ })).toBeVisible();
  await composer.getByLabel("Expires").selectOption("Never");

  provoked.push(422);
  await composer.getByLabel("Destination").fill("javascript:alert(1)");
  await page.keyboard.press("Enter");
  await expect(composer.getByRole("alert")).toContainText("javascript");
  await expect(composer.getByLabel("Code", { exact: true })).toHaveValue("春季/sale");
  await inspect(page, "links-refused");
  await composer.getByLabel("Destination").fill("https://example.com/spring");
  await page.keyboard.press("Enter");
  await expect(page.getByText("It never expires.")).toBeVisible();
  expect((await jaunt.visit("/春季/sale")).headers.get("location")).toBe("https://example.com/spring");

  await composer.getByRole("button", { name: "QR code" }).click();
  await inspect(page, "links-qr");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download SVG" }).click();
  expect((await download).suggestedFilename()).toBe("春季-sale.svg");
});

test("a link is made with rules, variants, a campaign and every other option", async ({ page, jaunt, provoked }) => {
  await jaunt.signIn(page);
  await page.getByLabel("Destination").fill("https://example.com/?sig=a%2Bb+c#top");
  await page.getByRole("button", { name: "All options" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Code", { exact: true }).fill("smart");
  await dialog.getByLabel("Title", { exact: true }).fill(hostile);
  await addChip(dialog.getByLabel("Tags"), "春季");
  await inspect(page, "links-options");

  await open(dialog, "UTM campaign");
  await dialog.getByLabel("Campaign").pressSequentially("a b");
  await open(dialog, "Targeting rules");
  await dialog.getByRole("button", { name: "Add a rule" }).click();
  const rule = dialog.getByRole("group", { name: "Rule 1" });
  await rule.getByLabel("Is any of").selectOption("Germany");
  await rule.getByRole("button", { name: "Add a condition" }).click();
  await rule.getByLabel("And").selectOption("System");
  await addChip(rule.getByLabel("Is any of").last(), "iOS");
  await rule.getByLabel("Then go to").fill("https://example.com/ios-de");
  const tester = dialog.getByRole("group", { name: "Try a visitor" });
  await tester.getByLabel("Country").selectOption("Germany");
  await expect(tester).toContainText("Rule 1 does not fit");
  await tester.getByLabel("System").selectOption("iOS");
  await expect(tester).toContainText("goes to https://example.com/ios-de");
  await rule.scrollIntoViewIfNeeded();
  await inspect(page, "links-rules");

  await open(dialog, "A/B test");
  await dialog.getByRole("button", { name: "Start a test" }).click();
  const variant = dialog.getByRole("group", { name: "Variant 2" });
  await variant.getByLabel("Destination").fill("file:///secret");
  await variant.getByLabel("Weight").fill("150");
  await expect(variant).toContainText("75%");
  for (const section of ["Schedule and limit", "Password and privacy", "Social preview", "Random codes"]) await open(dialog, section);
  await dialog.getByLabel("Starts").fill("2099-01-01T09:00");
  await dialog.getByLabel("Click limit").fill("5");
  await inspect(page, "links-variants");
  await dialog.getByLabel("Password", { exact: true }).fill("open sesame");
  await dialog.getByLabel("Preview title").fill("Card");
  await open(dialog, "Advanced");
  await dialog.getByLabel("External ID").fill("007");
  await dialog.getByLabel("Forward the path").check();
  await inspect(page, "links-advanced");

  provoked.push(422);
  await open(dialog, "A/B test");
  await dialog.getByRole("button", { name: "Shorten" }).click();
  await expect(variant.getByLabel("Destination")).toBeFocused();
  await variant.getByLabel("Destination").fill("https://example.com/b");
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  const url = "https://example.com/?sig=a%2Bb+c&utm_campaign=a%20b#top";
  expect(await jaunt.api("GET /links/smart")).toMatchObject({
    url,
    title: hostile,
    tags: ["春季"],
    rules: [{ when: { country: ["DE"], os: ["iOS"] }, url: "https://example.com/ios-de" }],
    variants: [
      { name: "a", url, weight: 50 },
      { name: "b", url: "https://example.com/b", weight: 150 },
    ],
    starts_at: "2099-01-01T00:00:00Z",
    max_clicks: 5,
    has_password: true,
    preview: { title: "Card" },
    external_id: "007",
    forward_path: true,
  });
});

test("an edit changes only what was touched, and history takes it back", async ({ page, jaunt }) => {
  const rules = [
    {
      when: { days: ["sat"], hours: ["09:00-17:00"], tz: "Europe/Berlin", query: { a: [""], b: [] }, referrer: [""] },
      and: [{ days: ["sun", "sat"] }],
      url: "https://example.com/r",
    },
  ];
  const before = await jaunt.api("POST /links", { url: "https://example.com/old", code: "menu", title: long, password: "secret", rules });
  await jaunt.signIn(page);
  const edit = () =>
    page
      .getByRole("link", { name: /\/menu$/ })
      .first()
      .click();
  const dialog = page.getByRole("dialog", { name: /menu/ });
  await edit();
  await dialog.getByLabel("Destination").fill("https://example.com/new");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog", { name: "Discard" }).getByRole("button", { name: "Cancel" }).click();
  await jaunt.api("PATCH /links/menu", { description: "meanwhile" });
  await open(dialog, "Targeting rules");
  await dialog.getByLabel("Then go to").fill("https://example.com/s");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("list", { name: "Links" })).toContainText("example.com/new");
  expect(await jaunt.api("GET /links/menu")).toMatchObject({
    description: "meanwhile",
    has_password: true,
    expires_at: before.expires_at,
    rules: [{ ...before.rules[0], url: "https://example.com/s" }],
  });

  await edit();
  await open(dialog, "History");
  await dialog.getByRole("listitem").filter({ hasText: "First version" }).scrollIntoViewIfNeeded();
  await inspect(page, "links-history");
  await dialog.getByRole("listitem").filter({ hasText: "First version" }).getByRole("button", { name: "Restore" }).click();
  await expect(dialog.getByLabel("Destination")).toHaveValue("https://example.com/old");
  expect((await jaunt.api("GET /links/menu")).url).toBe("https://example.com/old");
});

test("the bookmarklet fills in the form, and makes nothing by itself", async ({ page, context, jaunt }) => {
  await jaunt.signIn(page);
  await page.getByRole("button", { name: "Bookmarklet" }).click();
  await inspect(page, "links-bookmarklet");
  const script = await page.getByRole("link", { name: "Shorten with Jaunt" }).getAttribute("href");
  const elsewhere = `${jaunt.url}/robots.txt?a=1&b=%20`;
  await page.goto(elsewhere);
  const opened = context.waitForEvent("page");
  await page.evaluate(decodeURIComponent(script.replace("javascript:", "")));
  await expect((await opened).getByLabel("Destination")).toHaveValue(elsewhere);
  expect((await jaunt.api("GET /links")).items).toEqual([]);
});
