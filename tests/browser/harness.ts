import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser, ElementHandle, Frame, Page } from "puppeteer-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { dropOn } from "./files.ts";
import { browserName, launch, type Server, serveSite } from "./harness.browser.ts";

export { browserName, serveSite, siteFolder } from "./harness.browser.ts";

/** Only there to catch a hang. */
const TIMEOUT = 150_000;

export interface OpenOptions {
  width?: number;
  height?: number;
  /** Console errors and outside requests that the test expects. Any other fails it. */
  allow?: RegExp[];
  /** Runs in each frame before the page's own scripts. */
  before?: () => void;
  /** For `html` only. */
  headers?: Record<string, string>;
}

export interface Site {
  browser: Browser;
  server: Server;
  /** A path of dist/site, such as "embed.html?view=growth", or a whole URL. */
  open(address: string, options?: OpenOptions): Promise<Page>;
  /** A new widget with this query as its attributes, alone on a page that the file's tests share. That saves a second. */
  figure(query: string, options?: { width?: number }): Promise<Page>;
  /** A page with this body, followed by the widget's script. */
  html(body: string, options?: OpenOptions): Promise<Page>;
}

export function pageAround(body: string): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="margin: 0"><main>${body}</main><script src="normlab-widget.js"></script>`;
}

/**
 * Call once at the top of a test file. It starts a browser and a server for dist/site, closes each test's pages, and
 * fails a test in which a page logged an error or made a request to another origin.
 */
export function useSite(): Site {
  const pages: Page[] = [];
  const problems: string[] = [];

  async function open(address: string, { width = 960, height = 900, allow = [], before }: OpenOptions = {}) {
    const url = new URL(address, site.server.origin);
    const page = await site.browser.newPage();
    const report = (problem: string) => allow.some((pattern) => pattern.test(problem)) || problems.push(problem);
    pages.push(page);
    page.setDefaultTimeout(TIMEOUT);
    page.on("console", (message) => message.type() === "error" && report(`console error: ${message.text()}`));
    page.on("pageerror", (error) => report(`uncaught: ${error}`));
    page.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      if (/^(http|ws)s?:$/.test(protocol) && origin !== url.origin) report(`outside request: ${request.url()}`);
    });
    await page.setViewport({ width, height });
    if (before) await page.evaluateOnNewDocument(before);
    await page.goto(url.href);
    return page;
  }

  let shared: Page | undefined;

  async function figure(query: string, { width = 960 } = {}) {
    if (!shared) {
      shared = await open("embed.html");
      pages.splice(pages.indexOf(shared), 1);
    }
    await shared.bringToFront();
    await shared.setViewport({ width, height: 900 });
    const replace = (main, attributes) => {
      const widget = document.createElement("norm-lab");
      for (const [name, text] of new URLSearchParams(attributes)) widget.setAttribute(name, text);
      main.replaceChildren(widget);
    };
    await shared.$eval("main", replace, query);
    return shared;
  }

  const site = {
    open,
    figure,
    html: (body, options) => open(site.server.add(pageAround(body), options?.headers), options),
  } as Site;

  beforeAll(async () => {
    [site.browser, site.server] = await Promise.all([launch(), serveSite()]);
    // While this tab stays open, later ones share its process and the script that it has compiled.
    const [first] = await site.browser.pages();
    await first.goto(site.server.add(pageAround("")));
  });
  afterEach(async () => {
    const seen = problems.splice(0);
    await Promise.all(pages.splice(0).map((page) => page.isClosed() || page.close()));
    await shared?.$eval("main", (main) => main.replaceChildren());
    problems.length = 0;
    expect(seen).toEqual([]);
  });
  afterAll(async () => {
    site.server?.close();
    await site.browser?.close();
  });
  return site;
}

/** Waits until a widget is "ready" or in "error", computing it if it is out of sight, and returns what it shows. */
export async function settled(page: Page | Frame, selector = "norm-lab") {
  await page.waitForSelector(`${selector}[state]`);
  const json = await page.$eval(selector, async (element) => {
    const state = await element.settled();
    const text = (part: string) => element.shadowRoot.querySelector(part)?.textContent.trim() ?? null;
    const shown = { state, result: element.result, settings: element.settings };
    // Through JSON, since the drivers drop an object that holds NaN or a typed array.
    return JSON.stringify({ ...shown, caption: text(".caption"), error: text(".notice.error p") }, (_, value) => {
      if (ArrayBuffer.isView(value)) return Array.from(value);
      return typeof value === "number" && !Number.isFinite(value) ? { number: String(value) } : value;
    });
  });
  return JSON.parse(json, (_, value) => (typeof value?.number === "string" ? Number(value.number) : value));
}

/** Like `settled`, but an error fails the test with its message. */
export async function ready(page: Page | Frame, selector = "norm-lab") {
  const widget = await settled(page, selector);
  expect(widget.error).toBeNull();
  expect(widget.state).toBe("ready");
  return widget;
}

/** Waits for an element inside the widget. A control is `[data-option="layers"] input`. */
export async function part(page: Page | Frame, selector: string, widget = "norm-lab"): Promise<ElementHandle> {
  // Not waitForSelector, which looks again only when something outside a shadow root changes.
  const find = (outer, inner) => document.querySelector(outer)?.shadowRoot?.querySelector(inner);
  return (await page.waitForFunction(find, { polling: 20 }, widget, selector)) as ElementHandle;
}

/** The text of each match inside the first widget. */
export function texts(page: Page | Frame, selector: string): Promise<string[]> {
  const read = (element, inner) =>
    [...element.shadowRoot.querySelectorAll(inner)].map((match) => match.textContent.trim());
  return page.$eval("norm-lab", read, selector);
}

/** Clicks the button inside the first widget that has exactly this text, as soon as there is one. */
export async function press(page: Page | Frame, label: string): Promise<void> {
  const find = (text) =>
    [...(document.querySelector("norm-lab")?.shadowRoot?.querySelectorAll("button") ?? [])].find(
      (button) =>
        button.textContent.trim() === text && !button.disabled && button.checkVisibility({ visibilityProperty: true }),
    );
  await ((await page.waitForFunction(find, {}, label)) as ElementHandle).click();
}

export async function chooseFromMenu(page: Page | Frame, label: string): Promise<void> {
  await (await part(page, ".menu-button")).click();
  const find = (text) =>
    [...document.querySelector("norm-lab").shadowRoot.querySelectorAll("[role=menuitem]")].find(
      (item) => item.textContent.trim() === text,
    );
  await ((await page.waitForFunction(find, {}, label)) as ElementHandle).click();
}

/** Runs `action` and returns the file that the page then saves, without it reaching the disk. */
export async function download(page: Page | Frame, action: () => Promise<unknown>) {
  await page.evaluate(() => {
    const { createObjectURL } = URL;
    const { click } = HTMLAnchorElement.prototype;
    const blobs = new Map();
    URL.createObjectURL = (blob) => {
      const url = createObjectURL(blob);
      blobs.set(url, blob);
      return url;
    };
    window.saved = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        URL.createObjectURL = createObjectURL;
        HTMLAnchorElement.prototype.click = click;
        const reader = new FileReader();
        reader.onload = () => resolve({ name: this.download, url: reader.result });
        reader.readAsDataURL(blobs.get(this.href));
      };
    });
  });
  await action();
  const { name, url } = await page.evaluate(() => window.saved);
  const bytes = Buffer.from(url.slice(url.indexOf("base64,") + "base64,".length), "base64");
  return { name: name as string, bytes, text: bytes.toString("utf8") };
}

/** Runs `action` and returns what the page then puts on the clipboard. */
export async function copied(page: Page | Frame, action: () => Promise<unknown>): Promise<string> {
  await page.evaluate(() => {
    window.copied = new Promise((resolve) => {
      navigator.clipboard.writeText = async (text) => resolve(text);
    });
  });
  await action();
  return page.evaluate(() => window.copied);
}

/** Drops a file on the first widget, and returns what the widget then says of it. */
export async function dropOnFigure(page: Page | Frame, name: string, content: string): Promise<string> {
  await dropOn(await part(page, "figure"), { [name]: content });
  const find = (fileName) =>
    [...document.querySelector("norm-lab").shadowRoot.querySelectorAll(".notice p, .saved p")]
      .map(({ textContent }) => textContent)
      .find((text) => text.includes(fileName));
  return (await page.waitForFunction(find, { polling: 20 }, name)).jsonValue();
}

/** Violations of WCAG 2.2 AA that axe-core finds on the page, in words. */
export async function accessibilityViolations(page: Page | Frame): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window")))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  return page.evaluate(async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  });
}

/** For `test.runIf`, where a test needs the DevTools protocol. */
export const inChromium = browserName === "chromium";
