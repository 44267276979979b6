import { join } from "node:path";
import { expect, test } from "vitest";
import { ready, useSite } from "../browser/harness.ts";
import { runIn } from "../package/projects.ts";
import { folderOf } from "./support/folders.ts";
import { addressOf, exportImage, modelsFor, showResult, views } from "./support/views.ts";

const site = useSite();

/** A 16:9 slide is 13⅓ inches wide. */
const SLIDE_POINTS = 960;
const SMALLEST_POINTS = 12;

/** Runs in the page: the size of each label in an image's charts, were the image `width` wide. */
function labelSizes(source: string, width: number) {
  const image = document.body.appendChild(new DOMParser().parseFromString(source, "image/svg+xml").documentElement);
  const scale = width / image.viewBox.baseVal.width / image.getScreenCTM().a;
  return [...image.querySelectorAll(":scope svg text")].map((label) => {
    const { a, b } = label.getScreenCTM();
    return Number.parseFloat(getComputedStyle(label).fontSize) * Math.hypot(a, b) * scale;
  });
}

test.each(views)("the %s view gives a 16:9 PNG with labels for a projector", async (view) => {
  const page = await site.open(addressOf(view));
  await page.evaluate(showResult, modelsFor(view));
  const { width, height, inked, source } = await page.evaluate(exportImage, "PNG for slides (16:9)");
  expect([width, height]).toEqual([1920, 1080]);
  expect(inked).toBeGreaterThan(0.01);

  const points = await page.evaluate(labelSizes, source, SLIDE_POINTS);
  expect(points.length).toBeGreaterThan(5);
  expect(Math.min(...points)).toBeGreaterThanOrEqual(SMALLEST_POINTS - 0.01);
});

const READ_PDF = "import sys, pypdf; print(*(page.extract_text() for page in pypdf.PdfReader(sys.argv[1]).pages))";
/** A PDF keeps no reliable spaces, and writes ligatures as one character. */
const letters = (text: string) => text.normalize("NFKC").replace(/[^A-Za-z\d.]/g, "");

test("the lesson prints with its figures, also those that were never scrolled to", async () => {
  const page = await site.open("index.html");
  await ready(page);
  await page.waitForFunction(() => [...document.querySelectorAll("norm-lab")].every(({ settings }) => settings.theme));
  const folder = folderOf();
  await page.pdf({ path: join(folder, "lesson.pdf"), format: "A4", timeout: 0 });
  const printed = letters(await runIn(folder, process.env.NORMLAB_HOSTS_PYTHON, "-c", READ_PDF, "lesson.pdf"));

  const figures = await page.$$eval("norm-lab", async (widgets) => {
    await Promise.all(widgets.map((widget) => widget.settled()));
    return widgets
      .filter((widget) => widget.result !== null && !widget.hasAttribute("autoplay"))
      .map(({ shadowRoot }) => ({
        caption: shadowRoot.querySelector(".caption")?.textContent ?? "",
        label: [...shadowRoot.querySelectorAll(".chart svg text:not(.hint)")]
          .map(({ textContent }) => textContent)
          .reduce((longest, text) => (text.length > longest.length ? text : longest)),
      }));
  });
  expect(figures.length).toBeGreaterThanOrEqual(5);
  const missing = figures.flatMap(Object.values).filter((text) => !printed.includes(letters(text)));
  expect(missing).toEqual([]);
});
