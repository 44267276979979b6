import { defineView } from "../../kit/index.ts";
import { snapshotStyles } from "../../kit/snapshots/controls.ts";
import { compute, cost } from "./compute.ts";
import { AttentionController, controllerStyles } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { shape } from "./result.ts";

export default defineView({
  title: "Inside a block",
  description:
    "The attention map and the token × token grid of similarity, by layer and head, for a fresh model, one in training or saved weights.",
  options,
  styles: [...snapshotStyles, controllerStyles],
  cost,
  compute,
  shape,
  present,
  controller: (host) => new AttentionController(host),
});
