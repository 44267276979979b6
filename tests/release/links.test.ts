// What a release's menu gave must still open, to the same bits. Mend the code, and leave the record alone.
import { readFileSync } from "node:fs";
import { load } from "normlab";
import { describe, expect, test } from "vitest";
import { computeLink } from "../../bindings/figures/headless.ts";
import { jsonFile } from "../../web/widget/share/saved.ts";
import { modelFiles } from "../api/run-view.ts";
import { chooseFromMenu, download, dropOnFigure, ready, texts, useSite } from "../browser/harness.ts";
import { MODELS } from "./figures.ts";
import { recorded, releases } from "./releases.ts";

const lab = await load({ build: "simd" });
const site = useSite();

describe.each(releases)("release %s", (release) => {
  const read = (file: string) => readFileSync(recorded(release, file), "utf8");
  const links = JSON.parse(read("links.json"));

  /** A later release may add fields to an object, but no entries to a list. */
  function expectAsRecorded(json: string, name: string): void {
    const { normlab: _, ...saved } = JSON.parse(read(`${name}.figure.json`));
    expect(JSON.parse(json), name).toMatchObject(saved);
  }

  test.each(Object.keys(links))("the link of %s gives what its JSON file holds", async (name) => {
    expectAsRecorded(jsonFile(await computeLink(lab, links[name], { files: modelFiles(MODELS) })), name);
  });

  test("each JSON file is drawn when it is dropped on a figure, and can be saved again whole", async () => {
    const page = await site.open("embed.html");
    await ready(page);
    for (const name of Object.keys(links)) {
      const file = `${name}.figure.json`;
      expect(await dropOnFigure(page, file, read(file))).toBe(`Drawn from ${file}, not computed here.`);
      await ready(page);
      expect((await texts(page, ".chart svg")).length, name).toBeGreaterThan(0);
      expectAsRecorded((await download(page, () => chooseFromMenu(page, "JSON"))).text, name);
    }
  });
});
