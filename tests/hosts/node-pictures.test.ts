import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { linkedProject, runModule } from "../package/examples.ts";

const folder = linkedProject();
afterAll(() => rmSync(folder, { recursive: true }));

const links = JSON.parse(readFileSync(join(root, "tests/release/05ec6f6/links.json"), "utf8"));
const NEED_MODELS = ["checkpoint"];
const views = readdirSync(join(root, "web/views")).filter((view) => !NEED_MODELS.includes(view));

test.each(views)("the %s view is drawn in Node, and leaves the program without a DOM", async (view) => {
  const svg = await runModule(
    folder,
    `import { runLink } from "normlab/figures";
    const figure = await runLink(${JSON.stringify(links[view] ?? `view=${view}`)});
    console.log(await figure.svg(), typeof document);`,
  );
  expect(svg).toMatch(/^<svg xmlns=.*<svg .*<(path|line|rect).*<\/svg> undefined$/s);
  expect(svg).not.toMatch(/var\(|href=""|&(?!(amp|lt|gt|quot|#\w+);)/);
});
