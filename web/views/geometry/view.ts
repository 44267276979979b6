import { defineView } from "../../kit/index.ts";
import { compute, cost, shape } from "./compute.ts";
import { handleStyles } from "./handles.ts";
import { normFigure } from "./norm-figure.ts";
import { options } from "./options.ts";
import { walkFigure } from "./walk-figure.ts";

export default defineView({
  title: "What a norm does",
  description:
    "A vector and its gradient going through one norm in three dimensions, or a token's real updates laid head to tail.",
  options,
  styles: handleStyles,
  cost,
  compute,
  shape,
  present: (result, settings, change) =>
    settings.mode === "norm" ? normFigure(result, settings, change) : walkFigure(result, settings),
});
