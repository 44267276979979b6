import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { computeLink } from "../../bindings/figures/headless.ts";
import { setPresets } from "../../web/kit/charts/placements.ts";
import { jsonFile, readSaved } from "../../web/widget/share/saved.ts";
import { simd } from "./engines.ts";
import { modelFiles } from "./run-view.ts";

setPresets(simd.catalogue());

const folder = new URL("../release/05ec6f6/", import.meta.url);
const files = modelFiles({ modelA: "gpt2", modelB: "bert" });
/** Figures with fields that the release's lack. */
const later = {
  "the later checkpoint": jsonFile(await computeLink(simd, "view=checkpoint&text=the&charts=all", { files })),
};
const textOf = (name: string) => later[name] ?? readFileSync(new URL(`${name}.figure.json`, folder), "utf8");
const names = readdirSync(folder).flatMap((file) => file.match(/(.*)\.figure\.json/)?.[1] ?? []);

function edited(name: string, edit: (file) => unknown): string {
  const file = JSON.parse(textOf(name));
  edit(file);
  return JSON.stringify(file);
}

test.each([
  ["1,2\n3,4", "it is not a figure that normlab saved"],
  ['{"model_type": "gpt2"}', "it is not a figure that normlab saved"],
  ["null", "it is not a figure that normlab saved"],
  [textOf("growth").slice(0, 900), "it was cut short"],
  [edited("growth", (file) => Object.assign(file, { v: 2 })), "a later format needs a later normlab"],
  [edited("growth", (file) => Object.assign(file, { view: "spiral" })), "view must be one of"],
  [textOf("train"), "it holds a “train” figure, and this is a “growth” figure"],
  [edited("growth", (file) => delete file.settings), 'damaged at "settings"'],
  [edited("growth", (file) => delete file.result), 'damaged at "result"'],
  [edited("growth", ({ settings }) => Object.assign(settings, { layers: "0" })), "layers must be an integer"],
  [edited("growth", ({ settings }) => Object.assign(settings, { spin: "1" })), 'it has the option "spin"'],
  [edited("growth", ({ result }) => result.runs[1].magnitudes.fill("x", 2)), '"result.runs.1.magnitudes.2"'],
])("a foreign or damaged file is refused by its name: %#", (text, cause) => {
  const read = () => readSaved(text, "mine.json", "growth");
  expect(read).toThrow(expect.objectContaining({ code: "format", message: expect.stringContaining(cause) }));
  expect(read).toThrow(/^Could not open mine\.json: /);
});

test("a number that is not finite comes back as one, and a text that reads like it stays text", () => {
  const text = edited("checkpoint", ({ result }) => result.models[1].tokens.labels.fill("NaN"));
  const { tokens, trained } = readSaved(text, "a.json", null).shown.result.models[1];
  expect([tokens.labels[0], trained.skips.loss[0]]).toEqual(["NaN", Number.NaN]);
});

function* fieldsOf(value: unknown, path: string[] = []): Generator<string[]> {
  if (typeof value !== "object" || value === null) return;
  for (const key of Array.isArray(value) ? Object.keys(value).slice(0, 1) : Object.keys(value)) {
    yield [...path, key];
    yield* fieldsOf(value[key], [...path, key]);
  }
}

test.each([...names, ...Object.keys(later)])(
  "no field of %s's result can be spoilt so that the figure changes",
  (name) => {
    const pictureOf = (text: string) => {
      const { schema, shown } = readSaved(text, name, null);
      const { table, code, ...figure } = schema.view.present(shown.result, shown.settings, () => {});
      return JSON.stringify([figure, table(), code()], (key, value) => (key === "revision" ? null : value));
    };
    const original = pictureOf(textOf(name));
    const unnoticed = [...fieldsOf(JSON.parse(textOf(name)).result)].filter((path) => {
      const spoil = ({ result }) => {
        path.slice(0, -1).reduce((inner, key) => inner[key], result)[path.at(-1)] = [{ spoilt: true }];
      };
      try {
        return pictureOf(edited(name, spoil)) !== original;
      } catch (error) {
        return error.code !== "format";
      }
    });
    expect(unnoticed.map((path) => path.join("."))).toEqual([]);
  },
);
