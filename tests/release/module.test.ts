// Answer keys rest on these bits. A failure here is a broken promise: mend the code, and leave the record alone.
import { readFileSync } from "node:fs";
import * as normlab from "normlab";
import { describe, expect, test } from "vitest";
import { split, unpack } from "../api/checkpoint/files.ts";
import { cases, exportedRun } from "./cases.ts";
import { recorded, releases } from "./releases.ts";

const labOn = async (threads: number) => ({ ...normlab, ...(await normlab.load({ build: "simd", threads })) });
const lab = await labOn(1);

const records = releases.map((release) => JSON.parse(readFileSync(recorded(release, "module.json"), "utf8")));

// The changelog gives the reason for each of these corrections.
const CORRECTED_ROADS = ["b2t", "residual", "siamese", "hyper", "mhc"];
for (const record of records)
  for (const placement of CORRECTED_ROADS)
    for (const branches of ["open", "closed"])
      for (const field of ["boundaries", "totals", "wires"])
        delete record[`pictures ${JSON.stringify({ placement })}`]?.[branches][field];

describe.each([1, 2, 5])("on %i threads", async (threads) => {
  const lab = await labOn(threads);
  test.each([...new Set(records.flatMap(Object.keys))])("%s", async (name) => {
    expect(lab.threads).toBe(threads);
    const now = await cases[name](lab);
    for (const [index, record] of records.entries())
      if (name in record) expect(now, `release ${releases[index]}`).toMatchObject(record[name]);
  });
});

describe.each(releases)("release %s", (release) => {
  const file = readFileSync(recorded(release, "weights.safetensors"));
  const metadataOf = (bytes) => {
    const { config, ...rest } = split(bytes).header.__metadata__;
    return { ...rest, config: JSON.parse(config) };
  };

  test("the same run exports the same weights", async () => {
    const now = Buffer.from(lab.toSafetensors(await exportedRun(lab)));
    expect(unpack(now)).toEqual(unpack(file));
    expect(metadataOf(now)).toMatchObject(metadataOf(file));
  });

  test("its weights file makes a whole model", () => {
    const tensors = Object.entries(unpack(file)).map(([name, { shape, bytes }]) => [
      name,
      { shape, data: new Float32Array(Uint8Array.from(bytes).buffer) },
    ]);
    using model = lab.createModel(metadataOf(file).config);
    model.setParameters(Object.fromEntries(tensors));
    expect(model.parameters()).toEqual(Object.fromEntries(tensors));
  });
});
