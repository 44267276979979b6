import { defineView, is } from "../../kit/index.ts";
import { compute, cost } from "./compute.ts";
import { handleStyles } from "./handles.ts";
import { normFigure } from "./norm-figure.ts";
import { options } from "./options.ts";
import { walkFigure } from "./walk-figure.ts";

const probe = is.object({ ...is.each(is.numbers, "vector", "centred", "output", "kept", "passed"), factor: is.number });
const move = is.object({
  kind: is.oneOf(["update", "norm", "scale", "curve"]),
  ...is.each(is.number, "block", "length", "distance", "turn", "cosineWithStart"),
});
const walk = is.object({ placement: is.placement, start: is.number, moves: is.list(move) });

export default defineView({
  title: "What a norm does",
  description:
    "A vector and its gradient going through one norm in three dimensions, or a token's real updates laid head to tail.",
  options,
  styles: handleStyles,
  cost,
  compute,
  shape: is.object({ probes: is.list(probe), walks: is.list(walk) }),
  present: (result, settings, change) =>
    settings.mode === "norm" ? normFigure(result, settings, change) : walkFigure(result, settings),
});
