// What a model expects after each token of the sentence.
import { formatNumber, formatPercent } from "../../kit/charts/index.ts";
import { wordGrid } from "../../kit/charts/word-grid.ts";
import type { Panel } from "../../kit/index.ts";
import type { Shown } from "./lines.ts";
import { guessFinding, hasLoss } from "./story.ts";

const RANKS = ["Likeliest", "Second", "Third"];
const BANDS = 4;

/** A model's three likeliest tokens, or its likeliest before and after a rewiring. */
export function guessPanels(models: Shown[]): Panel[] {
  return models
    .filter(({ original, guesses }) => !original && guesses?.length)
    .map((model) => {
      const { name, tokens } = model;
      const rewired = models.find(({ original }) => original === model);
      const rows = rewired
        ? [
            { label: "Before", of: model, rank: 0 },
            { label: "After", of: rewired, rank: 0 },
          ]
        : RANKS.map((label, rank) => ({ label, of: model, rank }));
      const lossOf = ({ trained }: Shown) => formatNumber(trained.profile.loss, 3);
      const losses = rewired && hasLoss(model) ? ` (loss ${lossOf(model)}, then ${lossOf(rewired)})` : "";
      const guessesAt = (row: number, token: number) => rows[row]?.of.guesses?.[token] ?? [];
      return {
        title: `${name}: its guess at each next token${rewired ? `, before and after rewiring${losses}` : ""}`,
        summary: [model, rewired ?? []].flat().map(guessFinding).join(" "),
        holdsAxis: false,
        finePrint: true,
        draw: (frame) =>
          wordGrid(frame, {
            rows: rows.map(({ label }) => label),
            tokens: tokens.labels,
            bands: BANDS,
            cellAt(row, token) {
              const guess = guessesAt(row, token)[rows[row]?.rank ?? 0];
              return guess && { ...guess, isRight: guess.id === tokens.ids[token + 1] };
            },
            readoutAt: (row, token) => ({
              title: `After “${tokens.labels[token]}”`,
              rows: guessesAt(row, token)
                .slice(0, RANKS.length)
                .map(({ label, probability }) => ({ label: `“${label}”`, value: formatPercent(probability, 3) })),
            }),
          }),
      };
    });
}
