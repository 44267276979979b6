import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Frame, Page } from "puppeteer-core";
import { expect } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { download, type Site } from "./harness.ts";

/** By its text, or with `aria-label` by that. A toolbar or a warning may cover the window's edges. */
export async function click(page: Page | Frame, label: string): Promise<void> {
  const button = page.locator(`::-p-xpath(//button[normalize-space() = "${label}" or @aria-label = "${label}"])`);
  await button.map((element) => element.scrollIntoView({ block: "center" })).wait();
  await button.click();
}

export const saved = (page: Page, label: string) => download(page, () => click(page, label));

export const shows = (page: Page, text: string) =>
  expect
    .poll(() => page.evaluate(() => document.querySelector("main > * > div")?.textContent), { timeout: 60_000 })
    .toContain(text);

export async function choose(page: Page, selector: string, ...paths: string[]): Promise<void> {
  await (await page.waitForSelector(selector)).uploadFile(...paths);
}

/** Without the draft that an earlier test has left. */
export async function emptyBuilder(site: Site): Promise<Page> {
  const page = await site.open("builder.html");
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await page.waitForSelector("[name=link]");
  return page;
}

export const command = join(root, "dist/node/cli.js");
export const grade = (...args: string[]) => promisify(execFile)(command, ["grade", ...args]);
