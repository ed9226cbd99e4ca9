import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { ErrorType } from "@shlinkio/shlink-js-sdk/api-contract";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";
import { NodeHttpClient } from "@shlinkio/shlink-js-sdk/node";

import { adminKey, browser, startServer } from "./server.js";

const longUrl = "https://example.org/page";
const bot = { "user-agent": "Googlebot/2.1 (+http://www.google.com/bot.html)" };
const summary = (nonBots, bots) => ({ total: nonBots + bots, nonBots, bots });
const invalid = (...invalidElements) => ({ status: 400, type: ErrorType.INVALID_ARGUMENT, title: "Invalid data", invalidElements });
const total = async (page) => (await page).pagination.totalItems;

/** Gives a suite a server of its own, and the SDK on one of its transports. */
function serve(Transport, fill) {
  const s = {};
  before(async () => {
    Object.assign(s, await startServer(["--base-url", "http://s.test"]));
    s.as = (apiKey) => new ShlinkApiClient(new Transport(), { baseUrl: s.url, apiKey });
    s.sdk = s.as(adminKey);
    s.create = (data) => s.sdk.createShortUrl({ longUrl, ...data });
    await fill?.(s);
  });
  after(() => s.stop());
  return s;
}

// Synthetic links, imported for the sake of their dates.
const [A, B, C, D, E, F] = [
  { code: "abc123", created_at: "2018-05-01T00:00:01Z", tags: ["foo"], title: "A cool title", max_clicks: 3 },
  { code: "def456", created_at: "2019-01-01T00:00:10Z", tags: ["foo", "bar"], url: "https://example.org/needle" },
  { code: "custom", created_at: "2019-01-01T00:00:20Z", max_clicks: 2, forward_query: false },
  { code: "ghi789", created_at: "2018-05-01T00:00:00Z" },
  { code: "ghi789", created_at: "2019-01-01T00:00:30Z", tags: ["foo"], url: "https://example.org/Needle/2", domain: "example.com" },
  { code: "custom-with-domain", created_at: "2018-10-20T00:00:00Z", domain: "some-domain.com" },
];
const named = ({ code, domain }) => ({ shortCode: code, domain });

async function fill(s) {
  const body = [A, B, C, D, E, F].map((link) => JSON.stringify({ jaunt: 1, url: longUrl, ...link })).join("\n");
  const imported = await fetch(`${s.url}/api/v1/imports`, { method: "POST", body, headers: { authorization: `Bearer ${adminKey}` } });
  assert.match(await imported.text(), /"summary"/);
  await s.sdk.editDomainRedirects({ domain: "detached.example", baseUrlRedirect: longUrl });
  for (const { code } of [A, A, A, D, D]) await s.visit(`/${code}`);
  await s.visit("/def456", bot);
  await s.visit("/def456", { referer: "https://example.net/post", "x-forwarded-for": "8.8.8.8" });
  await s.sdk.updateShortUrl(named(D), { validUntil: "2020-01-01T00:00:00+00:00" });
  for (const [path, host] of [["/"], ["/no/page"], ["/nothing", "example.com"]]) {
    await s.visit(path, host && { host });
    await sleep(5);
  }
  for (let tries = 0; tries < 500 && (await total(s.sdk.getNonOrphanVisits())) < 7; tries++) await sleep(20);
}

describe("reading", () => {
  const s = serve(FetchHttpClient, fill);

  async function listed(params) {
    const { data, pagination } = await s.sdk.listShortUrls(params);
    const count = data.length;
    assert.deepEqual(pagination, { currentPage: 1, pagesCount: 1, itemsPerPage: 10, itemsInCurrentPage: count, totalItems: count });
    const letter = ({ shortCode, domain }) => [A, B, C, D, E, F].findIndex((l) => l.code === shortCode && (l.domain ?? null) === domain);
    return data.map((link) => "ABCDEF"[letter(link)]).join("");
  }

  test("health, keys and Mercure", async () => {
    const { status, version, links } = await s.as("").health();
    assert.deepEqual([status, version, Object.keys(links)], ["pass", "5.1.0", ["about", "project"]]);
    const revoked = await s.api("POST /keys", {});
    assert.equal(await total(s.as(revoked.key).listShortUrls()), 6);
    await s.api(`DELETE /keys/${revoked.id}`);
    for (const key of ["unknown", revoked.key]) await assert.rejects(s.as(key).listTags(), { status: 401, type: /\/invalid-api-key$/ });
    await assert.rejects(s.sdk.mercureInfo(), { status: 501, type: /\/mercure-not-configured$/ });
  });

  test("a link has every field", async () => {
    assert.deepEqual(await s.sdk.getShortUrl(named(A)), {
      shortCode: "abc123",
      shortUrl: "http://s.test/abc123",
      longUrl,
      dateCreated: "2018-05-01T00:00:01+00:00",
      tags: ["foo"],
      meta: { validSince: null, validUntil: null, maxVisits: 3 },
      domain: null,
      title: "A cool title",
      crawlable: true,
      forwardQuery: true,
      visitsSummary: summary(3, 0),
      hasRedirectRules: false,
    });
    assert.equal((await s.sdk.getShortUrl(named(C))).forwardQuery, false);
    assert.equal((await s.sdk.getShortUrl(named(E))).shortUrl, "http://example.com/ghi789");
    assert.deepEqual((await s.sdk.listShortUrls({ tags: ["bar"] })).data[0].tags, ["bar", "foo"]);
  });

  test("an unknown code or a wrong domain is not found", async () => {
    const { sdk } = s;
    for (const at of [
      { shortCode: "none" },
      { shortCode: "abc123", domain: "example.com" },
      { shortCode: "abc123", domain: "no.example" },
    ]) {
      for (const method of ["getShortUrl", "updateShortUrl", "deleteShortUrl", "getShortUrlVisits", "deleteShortUrlVisits"]) {
        await assert.rejects(sdk[method](at, {}), { status: 404, type: ErrorType.INVALID_SHORTCODE, ...at });
      }
    }
  });

  test("lists filter and sort", async () => {
    const date = "2018-12-01T00:00:00+00:00";
    for (const [params, want] of [
      [{}, "ECBFAD"],
      [{ excludePastValidUntil: true }, "ECBFA"],
      [{ excludeMaxVisitsReached: true }, "ECBFD"],
      [{ orderBy: { field: "shortCode", dir: "ASC" } }, "ACFBDE"],
      [{ orderBy: { field: "shortCode", dir: "DESC" } }, "EDBFCA"],
      [{ orderBy: { field: "title", dir: "DESC" } }, "AFEDCB"],
      [{ startDate: date }, "ECB"],
      [{ endDate: date }, "FAD"],
      [{ startDate: B.created_at, endDate: C.created_at }, "CB"],
      [{ tags: ["foo"] }, "EBA"],
      [{ tags: ["bar"] }, "B"],
      [{ tags: ["foo", "bar"] }, "EBA"],
      [{ tags: ["foo", "bar"], tagsMode: "all" }, "B"],
      [{ tags: ["foo", "bar", "baz"], tagsMode: "all" }, ""],
      [{ tags: ["foo"], endDate: date }, "A"],
      [{ excludeTags: ["foo"] }, "CFD"],
      [{ excludeTags: ["foo", "bar"] }, "CFD"],
      [{ excludeTags: ["foo", "bar"], excludeTagsMode: "all" }, "ECFAD"],
      [{ searchTerm: "needle" }, "EB"],
      [{ searchTerm: "cool" }, "A"],
      [{ searchTerm: "example.com" }, "E"],
      [{ domain: "example.com" }, "E"],
      [{ domain: "DEFAULT" }, "CBAD"],
    ]) {
      assert.equal(await listed(params), want, JSON.stringify(params));
    }
    await assert.rejects(listed({ orderBy: { field: "size", dir: "ASC" }, tagsMode: "some" }), invalid("orderBy", "tagsMode"));
    await assert.rejects(listed({ apiKeyName: "author" }), invalid("apiKeyName"));
  });

  test("visits", async () => {
    const { sdk } = s;
    assert.deepEqual(await sdk.getVisitsOverview(), { nonOrphanVisits: summary(6, 1), orphanVisits: summary(3, 0) });
    const { data, pagination } = await sdk.getShortUrlVisits(named(B));
    assert.deepEqual(pagination, { currentPage: 1, pagesCount: 1, itemsPerPage: 2, itemsInCurrentPage: 2, totalItems: 2 });
    const { date, visitLocation, ...rest } = data[0];
    assert.match(date, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/);
    const visitedUrl = "http://s.test/def456";
    assert.deepEqual(rest, { referer: "https://example.net/post", userAgent: browser, potentialBot: false, visitedUrl, redirectUrl: null });
    const unknown = { regionName: "", cityName: "", latitude: 0, longitude: 0, timezone: "" };
    assert.deepEqual(visitLocation, { countryCode: "US", countryName: "United States", isEmpty: false, ...unknown });
    assert.deepEqual([data[1].potentialBot, data[1].visitLocation, data[1].referer], [true, null, ""]);

    for (const [page, want] of [3, 3, 1, 0].entries()) {
      assert.equal((await sdk.getNonOrphanVisits({ page: page + 1, itemsPerPage: 3 })).data.length, want);
    }
    const excludeBots = { excludeBots: true };
    for (const [method, args, want] of [
      ["getNonOrphanVisits", [excludeBots], 6],
      ["getNonOrphanVisits", [{ excludeBots: 1 }], 6],
      ["getNonOrphanVisits", [{ excludeBots: false }], 7],
      ["getNonOrphanVisits", [{ startDate: "2999-01-01T00:00:00+02:00" }], 0],
      ["getNonOrphanVisits", [{ endDate: date }], 7],
      ["getNonOrphanVisits", [{ domain: "example.com" }], 0],
      ["getNonOrphanVisits", [{ domain: "DEFAULT" }], 7],
      ["getShortUrlVisits", [named(D)], 2],
      ["getShortUrlVisits", [named(E)], 0],
      ["getShortUrlVisits", [named(B), excludeBots], 1],
      ["getTagVisits", ["foo"], 5],
      ["getTagVisits", ["foo", excludeBots], 4],
      ["getTagVisits", ["foo", { domain: "example.com" }], 0],
      ["getTagVisits", ["bar"], 2],
      ["getDomainVisits", ["DEFAULT"], 7],
      ["getDomainVisits", ["s.test", excludeBots], 6],
      ["getDomainVisits", ["example.com"], 0],
      ["getOrphanVisits", [{ type: "base_url" }], 1],
      ["getOrphanVisits", [{ type: "regular_404" }], 1],
      ["getOrphanVisits", [{ type: "invalid_short_url" }], 1],
      ["getOrphanVisits", [{ domain: "example.com" }], 1],
      ["getOrphanVisits", [{ domain: "s.test" }], 2],
      ["getOrphanVisits", [{ domain: "DEFAULT" }], 2],
      ["getOrphanVisits", [{ startDate: "2999-01-01T00:00:00Z" }], 0],
    ]) {
      const page = await sdk[method](...args);
      assert.deepEqual([page.data.length, page.pagination.totalItems], [want, want], `${method} ${JSON.stringify(args)}`);
    }
    const orphans = async (params) => (await sdk.getOrphanVisits(params)).data.map((visit) => `${visit.type} ${visit.visitedUrl}`);
    const want = ["invalid_short_url http://example.com/nothing", "regular_404 http://s.test/no/page", "base_url http://s.test/"];
    assert.deepEqual(await orphans(), want);
    assert.deepEqual(await orphans({ page: 2, itemsPerPage: 2 }), want.slice(2));
    await assert.rejects(orphans({ type: "other" }), invalid("type"));
    await assert.rejects(sdk.getTagVisits("baz"), { status: 404, type: ErrorType.TAG_NOT_FOUND, tag: "baz" });
    await assert.rejects(sdk.getDomainVisits("no.example"), { status: 404, type: ErrorType.DOMAIN_NOT_FOUND, authority: "no.example" });
  });

  test("tags and domains", async () => {
    const { data, pagination } = await s.sdk.listTags();
    assert.deepEqual([data, pagination.itemsPerPage], [["bar", "foo"], 2]);
    assert.deepEqual((await s.sdk.tagsStats()).data, [
      { tag: "bar", shortUrlsCount: 1, visitsSummary: summary(1, 1) },
      { tag: "foo", shortUrlsCount: 3, visitsSummary: summary(4, 1) },
    ]);
    const none = { baseUrlRedirect: null, regular404Redirect: null, invalidShortUrlRedirect: null };
    assert.deepEqual(await s.sdk.listDomains(), {
      data: [
        { domain: "s.test", isDefault: true, redirects: none },
        { domain: "detached.example", isDefault: false, redirects: { ...none, baseUrlRedirect: longUrl } },
        { domain: "example.com", isDefault: false, redirects: none },
        { domain: "some-domain.com", isDefault: false, redirects: none },
      ],
      defaultRedirects: none,
    });
  });
});

describe("changing", () => {
  const s = serve(NodeHttpClient, fill);

  test("deleting visits", async () => {
    assert.deepEqual(await s.sdk.deleteShortUrlVisits(named(A)), { deletedVisits: 3 });
    assert.deepEqual(await s.sdk.getVisitsOverview(), { nonOrphanVisits: summary(3, 1), orphanVisits: summary(3, 0) });
    assert.deepEqual(await s.as((await s.api("POST /keys", {})).key).deleteOrphanVisits(), { deletedVisits: 1 });
    assert.deepEqual(await s.sdk.deleteOrphanVisits(), { deletedVisits: 2 });
    assert.deepEqual(await s.sdk.getVisitsOverview(), { nonOrphanVisits: summary(3, 1), orphanVisits: summary(0, 0) });
  });

  test("renaming and deleting tags", async () => {
    const rename = (oldName, newName) => s.sdk.editTag({ oldName, newName });
    await assert.rejects(rename("foo"), invalid("newName"));
    await assert.rejects(rename("none", "new"), { status: 404, type: ErrorType.TAG_NOT_FOUND, tag: "none" });
    await assert.rejects(rename("foo", "bar"), { status: 409, type: ErrorType.TAG_CONFLICT, oldName: "foo", newName: "bar" });
    await rename("foo", "foo");
    await rename("foo", "new");
    assert.equal(await total(s.sdk.listShortUrls({ tags: ["new"] })), 3);
    await s.sdk.deleteTags(["bar", "none"]);
    assert.deepEqual((await s.sdk.listTags()).data, ["new"]);
    assert.deepEqual((await s.sdk.getShortUrl(named(B))).tags, ["new"]);
  });

  test("editing", async () => {
    const edit = (data) => s.sdk.updateShortUrl(named(B), data);
    const meta = { validSince: "2020-01-01T00:00:00+00:00", validUntil: "2999-01-01T00:00:00+00:00", maxVisits: 9 };
    assert.deepEqual((await edit({ ...meta, title: "New" })).meta, meta);
    const kept = await edit({ longUrl: null, tags: null, forwardQuery: null });
    assert.deepEqual([kept.meta, kept.title, kept.longUrl, kept.tags.length > 0, kept.forwardQuery], [meta, "New", B.url, true, true]);
    const nulls = { validSince: null, validUntil: null, maxVisits: null };
    const cleared = await edit({ ...nulls, title: null, tags: [] });
    assert.deepEqual([cleared.meta, cleared.title, cleared.tags], [nulls, null, []]);
    await edit({ maxVisits: 1 });
    assert.equal((await s.visit("/def456")).status, 410);
    await assert.rejects(s.sdk.updateShortUrl({ shortCode: "none" }, { maxVisits: "many" }), invalid("maxVisits"));
  });

  test("the domain tells links with one code apart", async () => {
    await s.sdk.updateShortUrl(named(E), { longUrl: "https://example.org/edited" });
    assert.equal((await s.visit("/ghi789", { host: "example.com" })).location, "https://example.org/edited");
    await s.sdk.deleteShortUrl(named(E));
    await assert.rejects(s.sdk.getShortUrl(named(E)), { status: 404 });
    assert.equal((await s.sdk.getShortUrl(named(D))).longUrl, longUrl);
  });

  test("a domain's redirects", async () => {
    const edit = (data) => s.sdk.editDomainRedirects({ domain: "new.example", ...data });
    for (const domain of [undefined, "", null, "a b.example", "192.168.500.1", "a.example:80000"]) {
      await assert.rejects(edit({ domain }), invalid("domain"));
    }
    const [root, lost] = ["https://example.org/root", "https://example.org/lost"];
    await edit({ baseUrlRedirect: root });
    const both = { regular404Redirect: lost, invalidShortUrlRedirect: lost };
    assert.deepEqual(await edit({ invalidShortUrlRedirect: lost }), { baseUrlRedirect: root, ...both });
    assert.equal((await s.visit("/", { host: "new.example" })).location, root);
    assert.equal((await s.visit("/none", { host: "new.example" })).location, lost);
    assert.deepEqual(await edit({ baseUrlRedirect: null }), { baseUrlRedirect: null, ...both });
    await assert.rejects(edit({ ...both, regular404Redirect: root }), invalid("regular404Redirect"));
    assert.equal((await edit({ domain: "s.test", baseUrlRedirect: root })).baseUrlRedirect, root);
  });
});

describe("creating", () => {
  const s = serve(NodeHttpClient);
  const visit = async (data, query = "") => s.visit(`/${(await s.create(data)).shortCode}${query}`);

  test("destinations", async () => {
    const [made, again] = [await s.create(), await s.create()];
    assert.deepEqual(
      [made.shortUrl, made.longUrl, made.tags, made.meta.validUntil],
      [`http://s.test/${made.shortCode}`, longUrl, [], null],
    );
    assert.notEqual(made.shortCode, again.shortCode);
    for (const longUrl of ["mailto:a@example.org", "android://foo/bar", "fb://profile/33138223345", "viber://pa?chatURI=1234"]) {
      assert.equal((await visit({ longUrl })).location, longUrl);
    }
    for (const longUrl of [undefined, "  ", "foo.com", "file:///etc/hosts", "javascript:alert(1)"]) {
      await assert.rejects(s.create({ longUrl }), invalid("longUrl"));
    }
    assert.equal((await visit({ longUrl: "https://example.com" }, "?foo%20bar=123")).location, "https://example.com?foo%20bar=123");
  });

  test("slugs, prefixes and lengths", async () => {
    assert.equal((await s.create({ customSlug: "my cool slug" })).shortCode, "my-cool-slug");
    const emoji = await s.create({ customSlug: "🦣🦣", title: "🔥" });
    assert.deepEqual([emoji.shortUrl, emoji.title], ["http://s.test/🦣🦣", "🔥"]);
    assert.equal((await s.sdk.getShortUrl(emoji)).shortCode, "🦣🦣");
    await assert.rejects(s.create({ customSlug: "a?b" }), invalid("customSlug"));
    for (const domain of [undefined, "slugs.example"]) {
      await s.create({ customSlug: "taken", domain });
      const refusal = await s.create({ customSlug: "taken", domain }).catch((problem) => problem);
      assert.deepEqual([refusal.status, refusal.type, refusal.customSlug, refusal.domain], [400, ErrorType.INVALID_SLUG, "taken", domain]);
    }
    const pathPrefix = "foo/b  ar-baz";
    assert.match((await s.create({ pathPrefix })).shortCode, /^foo-b--ar-baz\w{9}$/);
    assert.equal((await s.create({ pathPrefix, customSlug: "end" })).shortCode, "foo-b--ar-bazend");
    assert.equal((await s.create({ shortCodeLength: 12 })).shortCode.length, 12);
    assert.equal((await s.create({ shortCodeLength: 4 })).shortCode.length, 6);
    await assert.rejects(s.create({ shortCodeLength: 3 }), invalid("shortCodeLength"));
  });

  test("tags, titles and domains", async () => {
    assert.deepEqual((await s.create({ tags: ["fo o", "  bar", "UUU", "Aäa", "<b>bar</b>"] })).tags, ["fo-o", "bar", "uuu", "aäa"]);
    assert.equal((await s.create({ title: "  spaced " })).title, "spaced");
    assert.equal((await s.create({ title: "a".repeat(600) })).title.length, 512);
    assert.equal((await s.create({ title: "語".repeat(200) })).title, "語".repeat(170));
    assert.equal((await s.create({ domain: "s.test" })).domain, null);
    for (const domain of ["localhost:80000", "127.0.0.1", "???/&%$&"]) await assert.rejects(s.create({ domain }), invalid("domain"));
  });

  test("limits hold at once", async () => {
    const { shortCode } = await s.create({ maxVisits: 10 });
    const statuses = [];
    for (let i = 0; i < 11; i++) statuses.push((await s.visit(`/${shortCode}`)).status);
    assert.deepEqual(statuses, [...Array(10).fill(302), 410]);
    assert.equal((await visit({ validSince: "2999-01-01T00:00:00+00:00" })).status, 404);
    assert.equal((await visit({ validUntil: "2020-01-01T00:00:00+00:00" })).status, 410);
  });

  test("findIfExists", async () => {
    const code = async (data) => (await s.create({ longUrl: "https://example.org/find", findIfExists: true, ...data })).shortCode;
    const oldest = await code({ title: "Not compared", tags: ["first"] });
    const codes = new Set([oldest]);
    for (const data of [
      { longUrl: "https://example.org/other" },
      { longUrl: "tel:+15550100" },
      { tags: ["a", "b"] },
      { customSlug: "found" },
      { domain: "find.example" },
      { tags: ["a", "b"], validSince: "2020-01-01T00:00:00+00:00", maxVisits: 7 },
    ]) {
      const made = await code(data);
      assert.equal(await code(data), made);
      codes.add(made);
    }
    assert.deepEqual([codes.size, await code()], [7, oldest]);
    await assert.rejects(code({ customSlug: "found", longUrl }), { status: 400, type: ErrorType.INVALID_SLUG });
  });

  test("redirect rules", async () => {
    const link = await s.create();
    const set = (redirectRules) => s.sdk.setShortUrlRedirectRules(link, { redirectRules });
    const rule = (type, matchValue, matchKey = null) => ({
      longUrl: `${longUrl}/${type}/${matchValue}`,
      conditions: [{ type, matchKey, matchValue }],
    });
    assert.deepEqual(await s.sdk.getShortUrlRedirectRules(link), { defaultLongUrl: longUrl, redirectRules: [] });
    await assert.rejects(s.sdk.setShortUrlRedirectRules({ shortCode: "none" }, {}), { status: 404, type: ErrorType.INVALID_SHORTCODE });
    await assert.rejects(set(undefined), invalid("redirectRules"));
    const broken = ["text", { longUrl: "not a URL" }, { longUrl, conditions: "text" }, rule("mood", "good"), rule("device", "toaster")];
    for (const bad of [...broken, rule("ip-address", "1.2.3"), rule("geolocation-country-code", "Spain")]) {
      await assert.rejects(set([bad]), invalid("redirectRules"));
    }

    const rules = [
      ...["android", "ios", "linux"].map((device) => rule("device", device)),
      ...["1.2.3.4", "1.2.3.0/24", "1.2.4.*", "1.2.*.4"].map((address) => rule("ip-address", address)),
      rule("language", "en"),
      rule("query-param", "bar", "foo"),
    ];
    const want = { defaultLongUrl: longUrl, redirectRules: rules.map((posted, i) => ({ ...posted, priority: i + 1 })) };
    assert.deepEqual(await set(rules), want);
    assert.deepEqual(await s.sdk.getShortUrlRedirectRules(link), want);
    assert.equal((await s.sdk.getShortUrl(link)).hasRedirectRules, true);
    const agent = (system) => ({ "user-agent": browser.replace("Windows NT 10.0; Win64; x64", system) });
    for (const [headers, end] of [
      [agent("Linux; Android 14; Pixel 8"), "/device/android"],
      [agent("iPhone; CPU iPhone OS 17_5 like Mac OS X"), "/device/ios"],
      [agent("X11; Linux x86_64"), "/device/linux"],
      [{ "x-forwarded-for": "1.2.9.4" }, "/ip-address/1.2.*.4"],
      ...["en", "en-UK", "en;q=0.9"].map((language) => [{ "accept-language": language }, "/language/en"]),
      [{ "accept-language": "es, en;q=0.5" }, ""],
      [{}, ""],
    ]) {
      const { status, location } = await s.visit(`/${link.shortCode}`, headers);
      assert.deepEqual([status, location], [302, longUrl + end], JSON.stringify(headers));
    }
    assert.equal((await s.visit(`/${link.shortCode}?foo=bar`)).location, `${longUrl}/query-param/bar?foo=bar`);
    assert.deepEqual((await set([])).redirectRules, []);
  });
});
