import { expect, test } from "vitest";
import { Reporter } from "../../web/notebook/reporter.ts";
import { HAND_OVER } from "../../web/widget/widget-bridge.ts";

test("questions that have piled up get one report for each of Python's waits, and a sign of life each", () => {
  const sent = { signs: 0, reports: 0 };
  const reporter = new Reporter((_content, buffers) => sent[buffers.length > 0 ? "reports" : "signs"]++);
  const figure = { state: "ready", result: {}, settings: { layers: "2" }, [HAND_OVER]: () => ({}) };
  for (const wait of [1, 1, 1, 2, 2]) reporter.answer(figure, 0, wait);
  expect(sent).toEqual({ signs: 5, reports: 2 });
});
