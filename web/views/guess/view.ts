import { defineView } from "../../kit/index.ts";
import { compute, shape } from "./compute.ts";
import { diagramStyles } from "./diagram.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "A model guesses the next character",
  description:
    "The reader's words pass through a small trained transformer, whose norms can be taken out or moved. It needs `normlab-models.js` beside the widget's script.",
  options,
  styles: diagramStyles,
  // The models' size is fixed, and a guess is over at once.
  cost: () => 0,
  compute,
  shape,
  present,
});
