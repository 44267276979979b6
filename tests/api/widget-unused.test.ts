import { expect, test } from "vitest";
import { computeLink, readLink } from "../../bindings/figures/headless.ts";
import { isUsed } from "../../web/widget/settings/settings.ts";
import { unusedNotes } from "../../web/widget/settings/unused.ts";
import { FIGURES } from "./course-samples.ts";
import { simd as lab } from "./engines.ts";

function notes(query: string, changes = {}) {
  const { schema, settings } = readLink(lab, query, changes);
  return unusedNotes(schema, settings, readLink(lab, query).settings);
}

test.each([
  ["view=growth&heads=8", {}, ["“Heads” has no effect while “Stack” is “Textbook”."]],
  ["view=growth&stack=transformer&heads=8", { stack: "textbook" }, []],
  ["view=train&momentum=0.5", {}, ["“Momentum” has no effect while “Optimiser” is “Adam”."]],
  ["view=train&momentum=0.5&runs=pre;pre+optimizer=sgd", {}, []],
  ["view=train&warmup=5&runs=pre+warmup=9", {}, ["“Warm-up” has no effect at these settings."]],
  ["view=train&runs=pre;pre+momentum=0.5", {}, ["Run 2's own momentum has no effect with its optimiser."]],
])("%s, changed by %j, says what is unused", (query, changes, expected) => {
  expect(notes(query, changes)).toEqual(expected);
});

/** A link with another value for each of its unused options. */
function withUnusedChanged(figure: string): string {
  const { schema, settings } = readLink(lab, `view=${figure}`);
  const changes = new URLSearchParams(`view=${figure}`);
  for (const [name, key] of schema.keys) {
    if (isUsed(schema, key, settings)) continue;
    const { choices = {}, min, max } = schema.options[key];
    const value = settings[key] ?? min;
    const other = Object.keys(choices).find((choice) => choice !== value);
    if (typeof value === "boolean") changes.set(name, String(!value));
    else if (typeof value === "number") changes.set(name, String(Math.min(max ?? 0.5, 2 * value || 1)));
    else if (other && typeof value === "string") changes.set(name, other);
  }
  return String(changes);
}

const pairs = FIGURES.map((figure) => [String(new URLSearchParams(`view=${figure}`)), withUnusedChanged(figure)]);

// Results are kept under the options that are in use, so a wrong `when` would show the wrong result.
test.each(pairs.filter(([a, b]) => a !== b))("no option that %s calls unused changes its result", async (...links) => {
  const [before, after] = await Promise.all(links.map((link) => computeLink(lab, link)));
  // Times differ from run to run, also in words, and a study repeats its options, in full and as each run's key.
  const numbersOf = ({ result }) =>
    JSON.parse(JSON.stringify(result, (key, value) => (/seconds|^limits$|^train$|^key$/i.test(key) ? null : value)));
  expect(numbersOf(after)).toEqual(numbersOf(before));
});
