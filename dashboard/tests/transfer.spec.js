import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, hostile, inspect, long, test } from "./fixtures.js";
import { dialogOf, openSection, press, statusOf } from "./managing.js";

const upload = (page, name, text) =>
  page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
const resultOf = (page) => page.getByRole("region", { name: "Result" });
const countsOf = (page) => resultOf(page).locator("dl > div");

async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

async function open(page, jaunt, section) {
  await jaunt.signIn(page);
  await page.getByRole("link", { name: "Import from a file or another shortener" }).click();
  if (section) await openSection(page, section);
}

test("a file is asked about, checked, imported, verified and exported", async ({ page, jaunt, provoked }) => {
  provoked.push(422);
  await open(page, jaunt);
  await press(page, "Check");
  await expect(page.getByRole("alert")).toHaveText("Choose a file first.");

  const rows = [
    "code,domain,wohin,title,created,clicks",
    "spring,,https://example.com/spring,春季,03/04/2025,1200",
    "kept,old.example.org,https://example.com/kept,,03/04/2025,3",
    "moved,gone.example.org,https://example.com/moved,,03/04/2025,0",
    `=1+1,,"${hostile.replaceAll('"', '""')}",,03/04/2025,0`,
    `${long},,,,03/04/2025,0`,
  ];
  await upload(page, `${long}.csv`, `${rows.join("\n")}\n`);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await press(page, "Check");
  await expect(page.getByRole("alert")).toContainText(/Which column holds this\?.*"wohin"/);
  await expect(page.getByLabel("Destination")).toBeFocused();
  await page.keyboard.type("wohin");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Which comes first");
  await expect(page.getByLabel("Order of dates")).toBeFocused();
  await expect(page.getByRole("main")).not.toContainText("--");
  await inspect(page, "import-question");
  await page.getByLabel("Order of dates").selectOption("dmy");
  await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  for (const section of ["Reading the file", "Columns", "Domains"]) await page.locator("summary", { hasText: section }).click();
  await press(page, "Map an old domain");
  await page.getByLabel("Old domain").fill("gone.example.org");
  await page.keyboard.press("Enter");

  await expect(countsOf(page)).toHaveText(["New links3", "Refused2", "Counted clicks1,203"]);
  await expect(resultOf(page)).toContainText("old.example.org would be added to this space");
  await expect(resultOf(page)).toContainText("<img src=x");
  await expect(resultOf(page)).toBeFocused();
  expect(await statusOf(jaunt, "spring")).toBe(404);
  await inspect(page, "import-checked");
  const report = await downloaded(page, () => press(page, "Save the report"));
  expect(report.text).toMatch(/^\ufeffline,outcome,subject,code,detail\r\n5,"refused","'=1\+1",.*\r\n6,"refused",.*\r\n$/);

  await press(page, "Import 3 links");
  await expect(resultOf(page)).toContainText("old.example.org has been added");
  expect((await jaunt.api("GET /links/moved")).created_at).toMatch(/^2025-04-02T15:00:00/);
  await press(page, "Verify");
  await expect(countsOf(page)).toHaveText(["The same3", "Refused2"]);

  await page.getByRole("link", { name: "Show all links" }).click();
  await page.getByRole("searchbox").fill("spring");
  await expect(page).toHaveURL(/q=spring/);
  await page.getByRole("link", { name: "Export", exact: true }).click();
  const csv = await downloaded(page, () => page.getByRole("link", { name: "Download CSV" }).click());
  expect(csv.text).toMatch(/^\ufeffshort_url,.*\r?\n.*,spring,.*春季.*\r?\n$/);
  await inspect(page, "export");
});

test("a long report is shown in part and saved whole, and a changed file is chosen again", async ({ page, jaunt }, testInfo) => {
  // Its answer is longer than what is held for the sake of an upload's progress.
  const count = 30_000;
  const path = testInfo.outputPath("long.csv");
  writeFileSync(
    path,
    `code,url\n${Array.from({ length: count }, (_, i) => `${"c".repeat(280)}${i},\n`).join("")}good,https://example.com/\n`,
  );
  await open(page, jaunt);
  const kinds = [];
  page.on("request", (request) => request.url().includes("/imports") && kinds.push(request.resourceType()));
  await page.getByLabel("File", { exact: true }).setInputFiles(path);
  await press(page, "Check");
  await expect(countsOf(page)).toHaveText(["New links1", "Refused30,000"], { timeout: 60_000 });
  await expect(resultOf(page).locator("tbody tr")).toHaveCount(100);
  const report = await downloaded(page, () => press(page, "Save the report"));
  expect(report.text.split("\r\n")).toHaveLength(count + 2);

  await press(page, "Import 1 link");
  await expect(page.getByRole("button", { name: "Verify" })).toBeVisible({ timeout: 60_000 });
  // The check is begun again only if it outgrows its room before it ends. The import knows from the start.
  expect([kinds.at(0), kinds.at(-1)]).toEqual(["xhr", "fetch"]);

  writeFileSync(path, "code,url\n");
  await press(page, "Verify");
  await expect(page.getByRole("alert")).toContainText("The file has changed");
});

test("a live import can be cancelled, warns on leaving, and says when it is cut short", async ({ page, jaunt, provoked }) => {
  provoked.push(422, "net::ERR");
  // It stands in for a Kutt that answers its first call and then hangs.
  let calls = 0;
  const links = Array.from({ length: 50 }, (_, i) => ({ id: String(i), address: `k${i}`, target: "https://example.com/", visit_count: 0 }));
  const kutt = createServer((request, answer) => {
    if (request.headers["x-api-key"] !== "right") return answer.writeHead(401).end("{}");
    if (calls++ === 0)
      answer.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ total: 100, limit: 50, skip: 0, data: links }));
  });
  await new Promise((resolve) => kutt.listen(0, "127.0.0.1", resolve));
  try {
    await open(page, jaunt);
    await page.getByLabel("From", { exact: true }).selectOption("kutt");
    await page.getByLabel("Its address").fill(`http://127.0.0.1:${kutt.address().port}`);
    await page.getByLabel("Its API key").fill("wrong");
    await press(page, "Check");
    await expect(page.getByRole("alert")).toHaveText("Kutt refused the key with status 401.");
    await page.getByLabel("Its API key").fill("right");
    await press(page, "Check");
    await expect(resultOf(page)).toContainText("Going through the rows");
    await inspect(page, "import-running");

    await page.getByRole("link", { name: "Analytics" }).click();
    await press(dialogOf(page), "Cancel");
    await expect(page).toHaveURL(/transfer$/);
    await press(resultOf(page), "Cancel");
    await expect(page.getByRole("alert")).toHaveText("You cancelled it.");

    await page.route("**/imports/live?*", (route) => route.fulfill({ body: '{"progress":0.5}\n{"summ' }), { times: 1 });
    await press(page, "Run it again");
    await expect(page.getByRole("alert")).toContainText("cut short");

    await Promise.all([page.waitForRequest("**/imports/live?*"), press(page, "Run it again")]);
    await page.getByRole("link", { name: "Analytics" }).click();
    await Promise.all([page.waitForEvent("requestfailed"), press(dialogOf(page), "Stop and leave")]);
    await expect(page).toHaveURL(/analytics$/);
  } finally {
    kutt.closeAllConnections();
    kutt.close();
  }
});

test("a campaign gives the sheet back, and shows who clicked", async ({ page, jaunt }) => {
  await open(page, jaunt, "Campaign");
  await upload(page, "guests.csv", `Member no,Name,Phone,${long}\n007,张伟,+86 138,\n008,A & B,+44 20,\n,Nobody,,\n`);
  await page.getByLabel("Template").fill("https://example.com/hi?name=");
  await press(page, "Name");
  await page.getByLabel("Column that tells who it is").selectOption("Member no");
  const shown = "https://example.com/hi?name=A%20%26%20B";
  await expect(page.getByRole("row", { name: "008" })).toContainText(shown);
  await page.getByLabel("Tags").fill("spring");
  await page.keyboard.press("Enter");
  await press(page, "Check");
  await expect(countsOf(page)).toHaveText(["New links2", "Refused1"]);

  const sheet = await downloaded(page, () => press(page, "Make 2 links"));
  expect(sheet.name).toBe("guests-links.csv");
  expect(sheet.text).toMatch(/007,张伟,'?\+86 138,,http/);
  const [, code] = sheet.text.match(/008,.*\/(\w+),/);
  expect((await jaunt.visit(`/${code}`)).headers.get("location")).toBe(shown);
  await inspect(page, "campaign-made");

  await page.getByRole("link", { name: "Export who clicked" }).click();
  await expect(page.getByLabel("Tag")).toHaveValue("spring");
  const whoClicked = async () => (await downloaded(page, () => page.getByRole("link", { name: "Download CSV" }).click())).text;
  await expect.poll(whoClicked).toMatch(/,007,0,[^]*,008,1,/);
});

test("an administrator moves records, and a viewer can only export", async ({ page, jaunt }) => {
  await jaunt.signIn(page, "admin/records");
  await upload(page, "records.jsonl", '{"kind": "account", "id": 20000, "username": "moved"}\n{"kind": "planet"}\n');
  await press(page, "Check");
  await press(page, "Import 1 record");
  await expect(resultOf(page).getByRole("heading", { name: "Import" })).toBeVisible();
  await expect(countsOf(page)).toHaveText(["New records1", "Refused1"]);
  await inspect(page, "records");
  expect((await downloaded(page, () => page.getByRole("link", { name: "Export" }).click())).text).toContain('"moved"');

  const space = await jaunt.api("POST /spaces", { handle: "team", owner: 10000 });
  const viewer = await jaunt.api("POST /accounts", { username: "viewer" });
  await jaunt.api(`PUT /spaces/${space.id}/members/${viewer.id}`, { role: "viewer" });
  await jaunt.signIn(page, `spaces/${space.id}/transfer`, viewer.id);
  await expect(page.getByRole("main").getByRole("navigation").getByRole("link")).toHaveText(["Export"]);
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-TW" });
  test("a check is worded in the reader's language", async ({ page, jaunt }) => {
    await jaunt.signIn(page);
    await page.getByRole("link", { name: "匯入與匯出" }).click();
    const buffer = Buffer.from("short_url,url\nhttps://bit.ly/春,https://example.com/\nhttps://bit.ly/秋,\n");
    await page.getByLabel("檔案", { exact: true }).setInputFiles({ name: "連結.csv", mimeType: "text/csv", buffer });
    await press(page, "檢查");
    await expect(page.getByText("此伺服器無法提供 bit.ly")).toBeVisible();
    await inspect(page, "import-chinese");
  });
});
