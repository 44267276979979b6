import { cardStyles } from "../../kit/checkpoints/card.ts";
import { defineView } from "../../kit/index.ts";
import { programEditorStyles } from "../../kit/program-editor.ts";
import { pickerStyles } from "./chart-picker.ts";
import { compute } from "./compute.ts";
import { CheckpointController } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { shape } from "./result.ts";
import { linkWithDrafts, rewirerStyles } from "./rewirer.ts";

export default defineView({
  title: "Inside pretrained models",
  description:
    "One or two pretrained models of any size on the reader's sentence, from the Hub or from files: their guesses, the " +
    "stream and its outliers, what each block does to it, the gradients, attention and the norms, beside the same " +
    "architecture with random weights or under the reader's rewiring. Nothing downloads without a click.",
  options,
  styles: [cardStyles, pickerStyles, programEditorStyles, rewirerStyles],
  cost: () => 0,
  compute,
  shape,
  present,
  linkWithDrafts,
  controller: (host) => new CheckpointController(host),
  linkLeavesOut:
    "It holds neither the models nor the result, so the models have to be loaded again. The HTML and JSON files hold the result.",
});
