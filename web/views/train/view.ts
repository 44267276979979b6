import { stuckShape } from "../../kit/circuit/stuck.ts";
import { defineView, is } from "../../kit/index.ts";
import { linksShape } from "../../kit/training/chains.ts";
import { guessesShape } from "../../kit/training/guesses.ts";
import { scrubberStyles } from "../../kit/training/scrubber.ts";
import { transportStyles } from "../../kit/training/transport.ts";
import { cardStyles } from "./cards.ts";
import { compute, cost } from "./compute.ts";
import { RaceController } from "./controller.ts";
import { experimentStyles } from "./experiments.ts";
import { MONITORS } from "./monitors.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { pytorch } from "./scripts.ts";
import { unusedNotes, uses } from "./unused.ts";

const atSteps = (fields: Parameters<typeof is.object>[0]) => is.list(is.object({ step: is.number, ...fields }));
const calls = (fields: Parameters<typeof is.object>[0]) =>
  is.list(is.object({ block: is.nullable(is.number), ...is.each(is.number, "line", "column"), ...fields }));
const run = is.object({
  verdict: is.verdict,
  finalLoss: is.number,
  overflowStep: is.nullable(is.number),
  losses: is.numbers,
  heldOut: atSteps({ loss: is.number, accuracy: is.optional(is.number), byLinks: is.optional(linksShape) }),
  profiles: atSteps(is.each(is.numbers, "weightGradient", "tokenSimilarity")),
  samples: atSteps({ text: is.text }),
  earlierPlans: is.optional(is.list(is.object(is.each(is.number, "steps", "until")))),
  // A file from an earlier release has none of these.
  letterPairLoss: is.optional(is.number),
  accuracies: is.optional(is.numbers, []),
  monitors: is.optional(
    atSteps({
      ...is.each(is.numbers, ...Object.values(MONITORS).map(({ field }) => field)),
      allStreamsGradient: is.optional(is.numbers),
    }),
    [],
  ),
  guesses: is.optional(atSteps(guessesShape), []),
  wiringCalls: is.optional(is.object({ learned: calls({ size: is.number }), blends: calls({ sources: is.numbers }) })),
  learnedWiring: is.optional(atSteps(is.each(is.list(is.numbers), "learned", "blends")), []),
  ...stuckShape,
});
const counts = is.each(is.number, "step", "letterFrequencyLoss", "vocab", "distinctCharacters");

export default defineView({
  title: "Training race",
  description:
    "Up to six models trained side by side on a text, on induction or on chains, with their losses, monitors of every layer, samples and verdicts.",
  options,
  styles: [transportStyles, cardStyles, experimentStyles, scrubberStyles],
  cost,
  compute,
  shape: is.object({ ...counts, finished: is.boolean(), rule: is.text, runs: is.list(run) }),
  present,
  pytorch,
  uses,
  unusedNotes,
  controller: (host) => new RaceController(host),
  waitsForClick: ({ autoplay }) => !autoplay,
  linkLeavesOut:
    "It holds the race's settings, not its result, so the race has to run again. The HTML and JSON files hold both.",
});
