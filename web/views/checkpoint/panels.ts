// Which panels, and which of the caption's sentences, go with each choice of charts.
import type { Panel } from "../../kit/index.ts";
import { headPanels, mapPanels, sinkPanel } from "./attention-panels.ts";
import { guessPanels } from "./guess-panels.ts";
import type { Shown } from "./lines.ts";
import { gainPanels, wiringPanels } from "./norm-panels.ts";
import type { Settings } from "./options.ts";
import { channelPanels, medianPanels } from "./outlier-panels.ts";
import { blockPanels, gradientPanels, streamPanel, tokenPanels, updatePanels } from "./overview-panels.ts";
import type { Result } from "./result.ts";
import * as story from "./story.ts";

/** A result that the first release saved has the overview's numbers only. */
export const hasEveryChart = ({ models }: Result) => models.every(({ wiring, rewiring }) => wiring || rewiring);

export function charts(models: Shown[], settings: Settings, change: (to: Partial<Settings>) => void) {
  const { log } = settings;
  const isWhole = hasEveryChart({ models });
  const shows = (...groups: Settings["charts"][]) =>
    isWhole ? [...groups, "all"].includes(settings.charts) : groups.includes("overview");
  const originals = models.filter(({ original }) => !original);
  const panels: Panel[] = [
    ...(shows("overview") ? [...guessPanels(models), streamPanel(models, log)] : []),
    ...(shows("overview", "outliers") && isWhole ? medianPanels(models, log) : []),
    ...(shows("overview", "outliers") ? tokenPanels(models, log) : []),
    ...(shows("outliers") ? channelPanels(models, log) : []),
    ...(shows("overview")
      ? [...updatePanels(models, log), ...blockPanels(models, settings.skips), ...gradientPanels(models, log)]
      : []),
    ...(shows("attention") ? [sinkPanel(models), ...headPanels(models, change), ...mapPanels(models)] : []),
    ...(shows("norms") ? [...wiringPanels(originals), ...gainPanels(originals, log)] : []),
  ];
  const tellers = [
    shows("overview") && story.streamFinding,
    shows("overview") && story.twinFinding,
    shows("outliers") && story.medianFinding,
    shows("overview", "outliers") && story.tokenFinding,
    shows("outliers") && story.channelFinding,
    shows("overview") && story.skipFinding,
    shows("attention") && story.sinkFinding,
    shows("attention") && story.headFinding,
    shows("norms") && story.gainFinding,
  ];
  return {
    panels,
    hasGradients: shows("overview"),
    findings: originals.flatMap((model) => tellers.flatMap((tell) => (tell ? tell(model) : []))),
  };
}
