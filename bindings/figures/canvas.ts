// The build puts this in the place of web/kit/charts/canvas.ts, since Node has no canvas.
import { encode } from "fast-png";
import type * as inPages from "../../web/kit/charts/canvas.ts";

export const imageUrl: typeof inPages.imageUrl = (data, width, height) =>
  `data:image/png;base64,${Buffer.from(encode({ data, width, height })).toString("base64")}`;
