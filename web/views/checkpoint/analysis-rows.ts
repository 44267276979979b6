// The part of a card that shows long measurements, and lets the reader start or cancel each.
import { repeat } from "lit/directives/repeat.js";
import { needsRow, workRow } from "../../kit/checkpoints/work-row.ts";
import type { Runner } from "../../kit/index.ts";
import type { Analysis } from "./analyses.ts";
import type { Measurements } from "./measurements.ts";

function wordsFor(analysis: Analysis, { result }: Measurements): [start: string, running: string] {
  if (analysis === "profile") return ["Read the sentence", "Reading the sentence"];
  if (analysis === "map") return ["Find this head's map", "Finding this head's map"];
  if (analysis === "skips") return ["Skip each block", "Skipping each block"];
  return result?.twin
    ? ["Skip each random block", "Skipping each random block"]
    : ["Measure random weights", "Measuring random weights"];
}

export function analysisRows(measurements: Measurements) {
  const { isStreamed, isRewired } = measurements;
  const isLong = ([analysis, runner]: [Analysis, Runner]) =>
    needsRow(runner) || (runner.progress && analysis !== "map" && isStreamed);
  const row = ([analysis, runner]: [Analysis, Runner]) => {
    const words = wordsFor(analysis, measurements).map((each) => (isRewired ? `${each}, rewired` : each));
    const name = isRewired ? `rewired-${analysis}` : analysis;
    return workRow(name, runner, words as [string, string], measurements.secondsFor(analysis));
  };
  return repeat([...measurements.runners].filter(isLong), ([analysis]) => analysis, row);
}
