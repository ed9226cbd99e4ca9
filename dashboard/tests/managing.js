import { expect } from "./fixtures.js";

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const dialogOf = (page) => page.getByRole("dialog");
export const openSection = (page, name) => page.getByRole("main").getByRole("navigation").getByRole("link", { name }).click();

/** Picks an item from the menu of a row. */
export async function choose(page, row, item) {
  await page.getByRole("button", { name: `Actions for ${row}` }).click();
  await page.locator(".menu:popover-open").getByText(item, { exact: true }).click();
}

/** Presses a dialog's button, and waits until the dialog has gone. */
export async function submit(page, name) {
  await press(dialogOf(page), name);
  await expect(dialogOf(page).getByRole("button", { name, exact: true })).toHaveCount(0);
}

/** Reads what a dialog shows once, and closes it. */
export async function takeSecret(page) {
  const secret = await dialogOf(page).locator(".copyable code").textContent();
  await submit(page, "Done");
  await expect(page.getByText(secret)).toHaveCount(0);
  return secret;
}

/** Makes an account that owns a space, and gives both. */
export async function addOwner(jaunt, username, handle) {
  const account = await jaunt.api("POST /accounts", { username });
  return { account, space: await jaunt.api("POST /spaces", { handle, owner: account.id }) };
}

export const statusOf = async (jaunt, code) => (await jaunt.visit(`/${code}`)).status;
export const callWith = (jaunt, key, path) => fetch(`${jaunt.url}/api/v1${path}`, { headers: { authorization: `Bearer ${key}` } });
