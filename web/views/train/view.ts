import { defineView } from "../../kit/index.ts";
import { scrubberStyles } from "../../kit/training/scrubber.ts";
import { transportStyles } from "../../kit/training/transport.ts";
import { cardStyles } from "./cards.ts";
import { compute, cost } from "./compute.ts";
import { RaceController } from "./controller.ts";
import { experimentStyles } from "./experiments.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { shape } from "./result.ts";
import { pytorch } from "./scripts.ts";
import { unusedNotes, uses } from "./unused.ts";

export default defineView({
  title: "Training race",
  description:
    "Up to six models trained side by side on a text, on induction or on chains, with their losses, monitors of every layer, samples and verdicts.",
  options,
  styles: [transportStyles, cardStyles, experimentStyles, scrubberStyles],
  cost,
  compute,
  shape,
  present,
  pytorch,
  uses,
  unusedNotes,
  controller: (host) => new RaceController(host),
  waitsForClick: ({ autoplay }) => !autoplay,
  linkLeavesOut:
    "It holds the race's settings, not its result, so the race has to run again. The HTML and JSON files hold both.",
});
