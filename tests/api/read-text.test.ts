import { describe, expect, test } from "vitest";
import { limits } from "../../bindings/js/limits.ts";
import { readCorpus as readText } from "../../bindings/js/readers/text.ts";
import { refusalOf } from "./matrix-samples.ts";

const TEXTS = {
  English: "The stream grows with depth.\nA norm holds it still.\n",
  Russian: "Поток растёт с глубиной, а нормировка его держит.",
  Hindi: "गहराई के साथ धारा बढ़ती है और सामान्यीकरण उसे रोकता है",
  Chinese: "残差流随着深度不断增长，而归一化让它的大小保持不变。一层又一层，一直如此。",
  Japanese: "残差は深さとともに大きくなり、正規化がそれを一定に保ちます。",
  emoji: "Call me 🐳, or 𝓘shmael 👩‍🔬.",
};

describe.each(Object.entries(TEXTS))("%s", (_script, text) => {
  test("in UTF-8, and in UTF-16 with a byte-order mark or the option", () => {
    for (const mark of ["", "\ufeff"]) expect(readText(Buffer.from(mark + text))).toEqual({ text, encoding: "utf-8" });
    expect(readText(Buffer.from(`\ufeff${text}`, "utf16le"))).toEqual({ text, encoding: "utf-16le" });
    expect(readText(Buffer.from(`\ufeff${text}`, "utf16le").swap16())).toEqual({ text, encoding: "utf-16be" });
    expect(readText(Buffer.from(text, "utf16le"), { encoding: "utf-16le" }).text).toBe(text);
  });
});

/** For encodings of one byte a character. */
function encoded(text: string, encoding: string) {
  const all = new TextDecoder(encoding).decode(
    Uint8Array.from({ length: 256 }, (_, byte) => byte),
    { stream: true },
  );
  return Uint8Array.from(text, (character) => all.indexOf(character));
}

test.each([
  ["windows-1250", "Příliš žluťoučký kůň úpěl ďábelské ódy, a proto se na něj přišli podívat všichni z vesnice."],
  ["windows-1250", "Strumień rośnie z głębokością, a normalizacja sprawia, że jego długość się nie zmienia."],
  ["windows-1250", "Te warstwy są ze sobą połączone, więc nie wiadomo, co się stanie po ich zamianie."],
  ["windows-1250", "Az árvíztűrő tükörfúrógép egy olyan eszköz, amely az összes ékezetes betűt tartalmazza."],
  ["windows-1252", "Le flux croît avec la profondeur, et la normalisation l’empêche de déborder."],
  ["windows-1252", "El niño preguntó cuántas capas tenía la red, y nadie le respondió."],
  ["windows-1252", "name,Größe\n1,2\n3,4\n"],
  ["windows-1252", "name,x,y\nmañana,1.5,2\nother,3,4\n"],
  ["windows-1252", "“Call me Ishmael,” he said. Où est la baleine? Déjà partie…"],
  ["windows-1252", '<meta charset="utf-8"> Déjà vu, said the student who saved it again.'],
  ["utf-8", "BMI,age\n22.5,31\n"],
])("%s: %s", (encoding, text) => expect(readText(encoded(text, encoding))).toEqual({ text, encoding }));

test("UTF-16 without a mark is found where it has spaces", () => {
  const bytes = Buffer.from(TEXTS.English, "utf16le");
  expect(readText(bytes)).toEqual({ text: TEXTS.English, encoding: "utf-16le" });
  expect(readText(bytes.swap16())).toEqual({ text: TEXTS.English, encoding: "utf-16be" });
});

test("UTF-8 with one accent among English words is UTF-8, however far in", () => {
  const text = "The naïve approach and the other thing that is in the end of the line";
  for (const whole of [text, `${"plain words ".repeat(20_000)}${text}`])
    expect(readText(Buffer.from(whole)).text).toBe(whole);
});

test("the option takes any label of an encoding, and nothing else", () => {
  expect(readText(Uint8Array.of(0xb1), { encoding: "latin2" })).toEqual({ text: "ą", encoding: "iso-8859-2" });
  expect(refusalOf(() => readText(Uint8Array.of(), { encoding: "ansi" })).message).toContain("must be an encoding");
});

test("Windows-1252, with the bytes 0x80 to 0x9F as Python's cp1252 codec has them", () => {
  const unassigned = [0x81, 0x8d, 0x8f, 0x90, 0x9d];
  const bytes = Array.from({ length: 32 }, (_, index) => 0x80 + index).filter((byte) => !unassigned.includes(byte));
  const codePoints = [
    8364, 8218, 402, 8222, 8230, 8224, 8225, 710, 8240, 352, 8249, 338, 381, 8216, 8217, 8220, 8221, 8226, 8211, 8212,
    732, 8482, 353, 8250, 339, 382, 376,
  ];
  const { text } = readText(Uint8Array.from(bytes), { encoding: "windows-1252" });
  expect(text).toBe(String.fromCodePoint(...codePoints));
  expect(readText(Buffer.from("\x93Caf\xe9\x94 \x96 5 \x80", "latin1"))).toEqual({
    text: "“Café” – 5 €",
    encoding: "windows-1252",
  });
});

test("a sheet's spaces and dashes are the same in either code page", () => {
  expect(readText(encoded("1\u00a0234,5;–2", "windows-1252")).text).toBe("1\u00a0234,5;–2");
});

test("a German quotation in Windows-1252 is not taken for damaged UTF-8", () => {
  expect(readText(Buffer.from("\x84Ich wei\xdf\x93, sagte er.", "latin1")).text).toBe("„Ich weiß“, sagte er.");
});

test("one accent far into a Windows-1252 file is found", () => {
  const plain = "plain words ".repeat(20_000);
  expect(readText(Buffer.from(`${plain}caf\xe9`, "latin1")).text).toBe(`${plain}café`);
});

test("line endings do not change the text", () => {
  expect(readText(Buffer.from("a\r\nb\rc\r\r\nd\n")).text).toBe("a\nb\nc\nd\n");
  expect(readText(Buffer.from(`${TEXTS.English.repeat(2)}\x1a`)).text).toBe(TEXTS.English.repeat(2));
});

test("the option reads another code page, and finds a stray byte in UTF-8", () => {
  expect(readText(encoded(TEXTS.Russian, "windows-1251"), { encoding: "windows-1251" }).text).toBe(TEXTS.Russian);
  const stray = Buffer.from([...Buffer.from(TEXTS.Russian), 0xff, 0x20]);
  expect(refusalOf(() => readText(stray, { encoding: "utf-8" })).message).toContain("not valid UTF-8 at row 1");
});

test("an empty file, and a replacement character that was really written, are text", () => {
  expect(readText(new ArrayBuffer(0)).text).toBe("");
  expect(readText(Buffer.from("a \ufffd b"))).toEqual({ text: "a \ufffd b", encoding: "utf-8" });
});

test.each([
  ["UTF-8 cut inside a character", Buffer.from("одна\nдве").subarray(0, -1), "not valid UTF-8 at row 2, column 3"],
  ["UTF-16 with an odd length", Buffer.from("\ufeffab", "utf16le").subarray(0, -1), "not valid UTF-16LE"],
  ["a PDF", Buffer.from("%PDF-1.7\n"), "a PDF document"],
  ["a Word file", Buffer.from("PK\x03\x04"), ".docx"],
  ["zeros", new Uint8Array(64), "binary data"],
  ["a string", "text", "bytes must be an ArrayBuffer or a Uint8Array"],
])("%s is refused", (_name, bytes, message) => {
  expect(refusalOf(() => readText(bytes)).message).toContain(message);
});

test("the longest text is read, and a longer one is a limit", () => {
  const bytes = Buffer.alloc(limits.textLength + 1, "a");
  expect(readText(bytes.subarray(1)).text).toHaveLength(limits.textLength);
  expect(refusalOf(() => readText(bytes)).code).toBe("limit");
});
