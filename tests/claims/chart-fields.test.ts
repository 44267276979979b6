// A click on a chart asks for the mark under the pointer. tests/api/course-fields.test.ts does the same for tables.
import { expect, test } from "vitest";
import { pointOffer, promptFor } from "../../web/course/builder/offers.ts";
import { FIGURES } from "../api/course-samples.ts";
import { ready, useSite } from "../browser/harness.ts";

const site = useSite();

/** Taps all over each chart. A tap without its press moves no cursor. */
function tapAll(widget) {
  const found = new Map();
  for (const chart of widget.shadowRoot.querySelectorAll(".chart > svg")) {
    const title = chart.closest(".panel").querySelector(".panel-title").textContent;
    chart.addEventListener("normlab-pointed", ({ detail: { value, label, field } }) => {
      const pointed = { title, value, label, field: field && { ...field } };
      if (Number.isFinite(value)) found.set(JSON.stringify(pointed), pointed);
    });
    const { x, y, width, height } = chart.getBoundingClientRect();
    for (let tap = 0; tap < 400; tap++) {
      const [clientX, clientY] = [x + ((tap % 20) * width) / 19, y + (Math.floor(tap / 20) * height) / 19];
      chart.dispatchEvent(new PointerEvent("pointerup", { pointerType: "touch", clientX, clientY }));
    }
  }
  return [...found.values()];
}

/** Drawn from other numbers: a smoothed or fitted line, a local mean, or the cosine of the start with itself. */
const DERIVED = /: loss by rate$|mean of \d+ steps|rounded away|first direction/;

test.each(FIGURES.filter((link) => !/^(block|geometry)$/.test(link)))("%s: each mark is its field", async (link) => {
  const formulas = new Map();
  for (const seed of [5, 31889829]) {
    const page = await site.figure(
      `view=${link}&seed=${seed}&exact${/^(train|stability)/.test(link) ? "&autoplay" : ""}`,
    );
    const { result } = await ready(page);
    const marks = await page.$eval("norm-lab", tapAll);
    expect(marks.filter(({ field }) => field).length).toBeGreaterThan(1);
    for (const mark of marks.filter(({ field, title }) => field || !DERIVED.test(title))) {
      const offer = pointOffer(mark, result);
      expect(offer, JSON.stringify(mark)).not.toBeNull();
      // The same words never stand for two fields, on one seed or across them.
      const prompt = promptFor({ ...offer, chart: mark.title });
      expect(formulas.get(prompt) ?? offer.formula, prompt).toBe(offer.formula);
      formulas.set(prompt, offer.formula);
    }
  }
});
