import { expect, test } from "vitest";
import { simd as lab } from "./engines.ts";

test("the textbook's input, saved and read back, gives the textbook's growth", () => {
  const { data } = lab.randn([4, 64], { seed: 42 });
  const rows = [0, 1, 2, 3].map((row) => `${row};${data.subarray(64 * row, 64 * (row + 1)).join(";")}`);
  const header = `;${Array.from({ length: 64 }, (_, column) => column).join(";")}`;
  const sheet = `\ufeffEmbeddings\r\n\r\n${[header, ...rows].join("\r\n")}`.replaceAll(".", ",").replaceAll("-", "−");

  const { tensor, description } = lab.readMatrix(Buffer.from(sheet, "utf16le"));
  expect(description).toBe(
    "4 tokens × 64 channels; title skipped; header skipped; index column skipped; decimal commas",
  );
  expect(tensor.data).toEqual(data);
  expect(lab.activationGrowth({ input: tensor, inputLength: 1 }).magnitudes[24].toFixed(2)).toBe("19.48");
});

test("one text in three encodings gives one profile", async () => {
  const text = "Ça, c'est déjà l'été à Besançon.\r\n".repeat(3);
  const profiles = [];
  for (const encoding of ["utf8", "utf16le", "latin1"]) {
    const reading = lab.readText(Buffer.from(encoding === "utf16le" ? `\ufeff${text}` : text, encoding));
    expect(lab.describeText(reading.text).vocabulary).toContain("ç");
    profiles.push(await lab.profile({ model: { layers: 1, width: 8 }, text: reading.text, seeds: 1 }));
  }
  expect(profiles[1]).toEqual(profiles[0]);
  expect(profiles[2]).toEqual(profiles[0]);
});
