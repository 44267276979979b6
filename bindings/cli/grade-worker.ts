// One core of `normlab grade`: it answers each variant with its key.
import { parentPort, workerData } from "node:worker_threads";
import type { Variant } from "../../web/course/format/variant.ts";
import { keyFor, remembering } from "../../web/course/marking/key.ts";
import { labFor } from "../../web/workers/engines.ts";
import { linksOn } from "../figures/headless.ts";

const links = remembering(linksOn(await labFor(true)), 16);

parentPort?.on("message", async (variant: Variant) =>
  parentPort?.postMessage(await keyFor(links, workerData, variant)),
);
