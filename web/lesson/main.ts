// The lesson's script. It runs in the page's head, so that a stored theme holds from the first paint.
import { isPackaged } from "../course/scorm/package.ts";
import { followTaps } from "./follow-taps.ts";
import { keepPlace } from "./keep-place.ts";
import { addMathFont } from "./math-font.ts";
import { offerDownloads } from "./offline.ts";
import { trackProgress } from "./progress.ts";
import { offerThemes, restoreTheme } from "./theme.ts";
import { followWithSettings } from "./wiring-links.ts";

function start(): void {
  // First, while the page is still as it was written.
  offerDownloads();
  offerThemes(document.getElementById("theme") as HTMLElement);
  if (isPackaged("lesson")) trackProgress();
  for (const link of document.querySelectorAll<HTMLAnchorElement>("a[data-set]")) followWithSettings(link);
  for (const widget of document.querySelectorAll("norm-lab")) followTaps(widget);
  keepPlace(document.querySelectorAll("figure, norm-lab-predict"));
}

document.documentElement.classList.add("scripted");
restoreTheme();
addMathFont();
// Unlike DOMContentLoaded, this does not wait for the widget's much larger script.
document.addEventListener("readystatechange", start, { once: true });
