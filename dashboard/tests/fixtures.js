import { test as plain, expect } from "@playwright/test";
import { startServer } from "./server.js";

export { expect };
export { inspect } from "./inspect.js";

/** Text that must stay text, and text that must not break a layout. */
export const hostile = `<img src=x onerror=alert(1)>"'&{x}`;
export const long = "Supercalifragilistic".repeat(6) + " 春季新品发布会限时优惠活动报名入口".repeat(3);

/** Each test gets `jaunt`, a server of its own. `test.use({ flags: [...] })` adds to its settings. */
export const test = plain.extend({
  flags: [[], { option: true }],
  jaunt: async ({ flags }, use) => {
    const server = await startServer(flags);
    await use(server);
    await server.stop();
  },
  /** Chromium logs each failed request as an error. A test that provokes one adds its status here. */
  // eslint-disable-next-line no-empty-pattern -- Playwright demands the pattern.
  provoked: async ({}, use) => use([]),
  context: async ({ context, jaunt, provoked }, use) => {
    const errors = [];
    context.on("weberror", (error) => errors.push(String(error.error().stack)));
    context.on("console", (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`));
    context.on("dialog", (dialog) => errors.push(`a dialog of the kind ${dialog.type()}: ${dialog.message()}`) && dialog.accept());
    await context.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => errors.push(`a request to outside: ${route.request().url()}`) && route.abort(),
    );
    if (process.env.JAUNT_TEST_BINARY) {
      // The bundle comes from disk, so that a change to it needs no new binary.
      await context.route(`${jaunt.url}/-/app/*`, (route) =>
        route.fulfill({ path: `../internal/web/bundle/${route.request().url().split("/").pop()}` }),
      );
    }
    await use(context);
    await context.close();
    const expected = (error) => error.startsWith("Failed to load resource") && provoked.some((status) => error.includes(String(status)));
    expect(errors.filter((error) => !expected(error))).toEqual([]);
  },
});
