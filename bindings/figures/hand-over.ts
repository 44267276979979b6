// For Python where there is no browser: answers a figure's options on stdin with what a notebook would report.
import { availableParallelism } from "node:os";
import { json } from "node:stream/consumers";
import { asError } from "../../web/kit/index.ts";
import { reportText } from "../../web/notebook/reporter.ts";
import { spellOut } from "../../web/widget/settings/settings.ts";
import { pytorchOf } from "../../web/widget/share/hand-over.ts";
import type { Handover } from "../../web/widget/widget-bridge.ts";
import { labFor } from "../../web/workers/engines.ts";
import { readLink } from "./headless.ts";
import { runLink } from "./index.ts";

/** bindings/python/normlab/_node.py sends it. A PyTorch script needs no computing. */
interface Order {
  view: string;
  texts: Record<string, string>;
  compute: boolean;
}

async function handOver({ view, texts, compute }: Order): Promise<Handover> {
  const query = String(new URLSearchParams({ view, ...texts }));
  const lab = await labFor(false);
  const { schema, settings } = readLink(lab, query);
  const computed = compute ? await runLink(query, { jobs: availableParallelism() }) : null;
  return {
    settings: spellOut(schema, settings),
    error: null,
    figure: computed && { result: computed.result, finding: computed.caption, ...computed.table() },
    pytorch: pytorchOf({ schema, settings, lab }),
  };
}

const order = (await json(process.stdin)) as Order;
process.stdout.write(reportText(await handOver(order).catch((error) => ({ error: asError(error).message }))));
