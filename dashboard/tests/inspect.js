import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

const desktop = { width: 1280, height: 800 };
const phone = { width: 375, height: 740 };
const views = [
  { size: desktop, colorScheme: "light", audited: true },
  { size: phone, colorScheme: "dark", audited: true },
  { size: desktop, colorScheme: "dark" },
  { size: phone, colorScheme: "light" },
];

/**
 * Checks the page with axe-core, and that it fits the screen, on a desktop and a phone and in both themes.
 * With SCREENSHOTS naming a folder, it also saves all four views there as one picture.
 */
export async function inspect(page, name) {
  const folder = process.env.SCREENSHOTS;
  const pictures = [];
  await expect(page.locator(".loading:visible, .awaited[aria-busy=true]")).toHaveCount(0);
  for (const { size, colorScheme, audited } of views.filter((view) => view.audited || folder)) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const spill = () =>
      Math.max(...[document.documentElement, ...document.querySelectorAll("dialog[open]")].map((box) => box.scrollWidth - box.clientWidth));
    await expect.poll(() => page.evaluate(spill), `${name} fits ${size.width} px`).toBeLessThanOrEqual(0);
    if (folder) pictures.push(await page.screenshot({ fullPage: (await page.locator("dialog[open]").count()) === 0 }));
    if (audited) await audit(page, `${name}, ${colorScheme}, ${size.width} px`);
  }
  await page.setViewportSize(desktop);
  await page.emulateMedia({ colorScheme: "light" });
  if (folder) await saveSheet(page, pictures, `${folder}/${name}.png`);
}

async function audit(page, name) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ preload: false, resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`)),
      name,
    )
    .toEqual([]);
}

async function saveSheet(page, pictures, path) {
  const sheet = await page
    .context()
    .browser()
    .newPage({ viewport: { width: 1680, height: 600 } });
  const images = pictures.map(
    (png) => `<div style="max-height:1100px;overflow:hidden"><img src="data:image/png;base64,${png.toString("base64")}"></div>`,
  );
  await sheet.setContent(
    `<!doctype html><body style="margin:8px;background:#888;display:grid;grid-template-columns:1280px 375px;gap:8px">${images.join("")}`,
  );
  await sheet.screenshot({ path, fullPage: true });
  await sheet.close();
}
