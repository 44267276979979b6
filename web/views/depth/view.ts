import { cardStyles } from "../../kit/checkpoints/card.ts";
import { defineView } from "../../kit/index.ts";
import { compute, cost } from "./compute.ts";
import { controllerStyles, DepthController } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { shape } from "./result.ts";

export default defineView({
  title: "Does it use its depth?",
  description:
    "Two models side by side, each trained here, saved earlier or pretrained: the loss when each block is silenced or " +
    "swapped, the angles between layers, each block's effect on later ones, and the likeliest next token at every layer.",
  options,
  styles: [cardStyles, controllerStyles],
  cost,
  compute,
  shape,
  present,
  controller: (host) => new DepthController(host),
  linkLeavesOut:
    "It holds neither the models nor the result, so the models have to be trained or loaded again. The HTML and JSON files hold the result.",
});
