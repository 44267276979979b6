import { describe, expect, test } from "vitest";
import fixtures from "../api/fixtures/matrices.json";
import { dropOn, pickIn } from "./files.ts";
import { accessibilityViolations, inChromium, part, press, ready, settled, texts, useSite } from "./harness.ts";
import { apply } from "./widget-support.ts";

const site = useSite();

async function openPicker(query: string, options?) {
  const page = await site.figure(query, options);
  await ready(page);
  await press(page, "More");
  return page;
}

/** Waits for the picker's status or refusal to include these words, and returns all of it. */
async function says(page, role: "status" | "alert", words: string): Promise<string> {
  const find = (selector, expected) => {
    const text = document.querySelector("norm-lab").shadowRoot.querySelector(selector)?.textContent;
    return text?.includes(expected) && text;
  };
  return (await page.waitForFunction(find, {}, `.picker [role="${role}"]`, words)).jsonValue();
}

const box = (page) => part(page, ".picker textarea");
const draft = async (page) => (await box(page)).evaluate((area) => area.value);

/** Does what the browser does, as a test has no clipboard. */
async function paste(page, text: string, repeat = 1) {
  const dispatch = (area, piece, times) => {
    const pasted = piece.repeat(times);
    const event = Object.assign(new Event("paste", { cancelable: true }), {
      clipboardData: { getData: () => pasted, files: [] },
    });
    if (!area.dispatchEvent(event)) return;
    area.value = pasted;
    area.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
  };
  await (await box(page)).evaluate(dispatch, text, repeat);
}

const pick = async (page, name: string, bytes: Buffer) =>
  pickIn(await part(page, '.picker input[type="file"]'), { [name]: bytes });
const drop = async (page, name: string, bytes: Buffer) => dropOn(await box(page), { [name]: bytes });

describe("the reader's matrix", () => {
  test.each(["block", "growth", "decomposition"])("%s gives one result, pasted, picked or dropped", async (view) => {
    const page = await openPicker(`view=${view}`);
    const numbers = async () => JSON.stringify((await ready(page)).result).replace(/"[^"]*channels[^"]*"/g, "");
    const random = await numbers();

    await paste(page, fixtures.written["print(tensor)"]);
    await says(page, "status", "4 tokens × 6 channels");
    const pasted = await numbers();
    expect(pasted).not.toBe(random);

    await pick(page, "sheet.csv", Buffer.from(`\ufeff${fixtures.written["to_csv, decimal commas"]}`, "utf16le"));
    await says(page, "status", "sheet.csv: 4 tokens × 6 channels; header skipped; index column skipped");
    expect(await numbers()).toBe(pasted);

    await drop(page, "<img src=x>.npy", Buffer.from(fixtures.npy[0].base64, "base64"));
    await says(page, "status", "<img src=x>.npy: 4 tokens × 6 channels; float16 .npy");
    expect(await numbers()).toBe(pasted);

    await press(page, "Back to the random input");
    await says(page, "status", "random input");
    expect(await numbers()).toBe(random);
  });

  test("a refusal gives the row and column, and loses neither the text nor the figure", async () => {
    const page = await openPicker(`view=block&input=${encodeURIComponent("a,b\n3,4")}`, { width: 360 });
    await says(page, "status", "1 token × 2 channels; header skipped");
    expect(await texts(page, ".facts dd")).toContain("1 token × 2 channels; header skipped");

    await (await box(page)).type("\n5,x");
    await press(page, "Use this matrix");
    const typed = await draft(page);
    await says(page, "alert", '"x" is not a number');
    expect(await draft(page)).toBe(typed);
    expect((await ready(page)).result.pre.sublayers[0].input.magnitude).toBe(5);

    await drop(page, "ragged.csv", Buffer.from("1,2\n3"));
    await says(page, "alert", "ragged.csv: row 2, column 2: this row has 1 value, but row 1 has 2");
    expect(await draft(page)).toBe(typed);
    expect(await accessibilityViolations(page)).toEqual([]);
  });

  test("an ambiguity is settled in place, and the setting then stands alone", async () => {
    const page = await openPicker("view=block");
    await paste(page, "0,1,2\n2,3,6");
    await says(page, "alert", "Row 1, column 1: this row may number the columns or be data");
    await (await part(page, '.picker details[open] select[id$="header"]')).select("yes");
    await says(page, "status", "1 token × 3 channels; header skipped");
    const { settings, result } = await ready(page);
    expect(settings.input).toBe("[[2, 3, 6]]");
    expect(result.pre.sublayers[0].input.magnitude).toBe(7);
    expect(await draft(page)).toBe("0,1,2\n2,3,6");
  });

  test("the first rows are shown as they were read, and a choice of header is for that matrix alone", async () => {
    const page = await openPicker("view=block");
    const rows = () =>
      page.$$eval("norm-lab >>> .picker tr", (all) =>
        all.map(({ cells }) => [...cells].map((cell) => cell.textContent).join(" ")),
      );
    await paste(page, "9.5,8,7\n2,3,6");
    await says(page, "status", "2 tokens");
    await (await part(page, '.picker select[id$="header"]')).select("yes");
    await says(page, "status", "header skipped");
    expect(await rows()).toEqual(["2 3 6"]);

    await (await box(page)).evaluate((area) => area.select());
    await (await box(page)).type("1.5,7,3,4,5,6\n9,8,7,6,5,-4.25");
    await press(page, "Use this matrix");
    await says(page, "status", "× 6 channels");
    expect(await rows()).toEqual(["1.5 7 3 … 6", "9 8 7 … -4.25"]);
  });

  test("a reset clears the matrix in use, but nothing from outside erases one that is still being typed", async () => {
    const page = await openPicker("view=growth");
    const reset = () => page.$eval("norm-lab", (element) => element.reset()).then(() => ready(page));
    await paste(page, "[[1,2],[3,5]]");
    await says(page, "status", "2 tokens");
    expect([(await reset()).settings.input, await draft(page)]).toEqual(["", ""]);

    // As on a touch screen, where tapping a button leaves the box without a change event.
    await (await box(page)).evaluate((area) => {
      area.value = "[[7, 8";
      area.dispatchEvent(new InputEvent("input"));
    });
    for (const change of [
      { layers: 2, stack: "transformer" },
      { stack: "textbook", input: "[[1,2]]" },
    ])
      await apply(page, change);
    await reset();
    expect(await draft(page)).toBe("[[7, 8");
    await says(page, "status", "What you typed is not used yet");
  });

  test("a damaged matrix in a link is explained", async () => {
    const page = await site.figure("view=decomposition&input=[[1,2],[3,nan]]");
    expect((await settled(page)).error).toContain('row 2, column 2: "nan" is not a finite number');
  });
});

describe("the reader's text", () => {
  const QUERY = "view=growth&stack=transformer&layers=1&width=8";

  test("is read in any encoding, and the rules that apply to it are stated", async () => {
    const page = await openPicker(QUERY);
    await says(page, "status", "Moby-Dick");

    await pick(page, "old.txt", Buffer.from("\x93Caf\xe9\x94", "latin1"));
    expect(await says(page, "status", "old.txt: 6 characters, 6 distinct; read as Windows-1252.")).toContain(
      "used whole. Training at this context needs 66 characters",
    );
    expect((await ready(page)).settings.text).toBe("“Café”");

    await pick(page, "bmi.txt", Buffer.from("BMI, naïvely"));
    await says(page, "status", "bmi.txt: 12 characters, 12 distinct; read as UTF-8.");

    const many = String.fromCodePoint(...Array.from({ length: 3000 }, (_, index) => 0x20000 + index));
    await drop(page, "cjk.txt", Buffer.from(`\ufeff${many}`, "utf16le"));
    await says(page, "status", "3,000 characters, 3,000 distinct; read as UTF-16. The 511 most frequent");

    await paste(page, "🐳");
    await says(page, "alert", "at least two characters");
    expect((await ready(page)).settings.text).toBe(many);
  });

  test.runIf(inChromium)("of 16 MB is used without being put in the box", async () => {
    const page = await openPicker(QUERY);
    await paste(page, "Call me Ishmael.", 1_000_000);
    await says(page, "status", "16,000,000 characters, 10 distinct.");
    expect(await draft(page)).toBe("");
    expect(await page.$eval("norm-lab", (element) => element.settled())).toBe("ready");
    expect(await page.$eval("norm-lab", (element) => element.settings.text.length)).toBe(16_000_000);
  });
});
