import { problemText } from "../../kit/index.ts";
import { plainTable } from "../../kit/numbers-shown.ts";
import type { Host, Status } from "../host.ts";
import { spellOut } from "../settings/settings.ts";
import type { Handover } from "../widget-bridge.ts";

export function pytorchOf({ schema, settings, lab }: Pick<Host, "schema" | "settings" | "lab">): Handover["pytorch"] {
  try {
    return schema.view.pytorch?.(settings, lab) ?? { error: `the ${schema.name} view has no PyTorch script` };
  } catch (error) {
    return { error: problemText(error) };
  }
}

export function handOver(host: Host | null, status: Status): Handover {
  const error = status.state === "error" ? status.error.message : null;
  const figure = host?.result ? host.figure() : null;
  return {
    settings: host ? spellOut(host.schema, host.settings) : {},
    error,
    figure: figure && { result: host?.result, finding: figure.caption, ...plainTable(figure.table()) },
    proceed: status.state === "ready" ? status.proceed?.action : undefined,
    pytorch: host && error === null ? pytorchOf(host) : { scripts: [] },
  };
}
