import { defineView } from "../../kit/index.ts";
import { compute, cost, shape } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "Initialisation",
  description:
    "A pre-norm transformer's stream variance under the normal and GPT-2 initialisations, beside the n·σ² prediction, with the textbook's scaled weights.",
  options,
  cost,
  compute,
  shape,
  present,
});
