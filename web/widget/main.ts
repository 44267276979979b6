// The script's entry. The build wraps it so that it does not run on a server, or a second time on one page.

import { readText } from "normlab";
import { trackFigure } from "../course/scorm/figure.ts";
import { isPackaged } from "../course/scorm/package.ts";
import { labFor } from "../workers/engines.ts";
import { pool } from "../workers/pool.ts";
import { NormLab } from "./element.ts";
import { followUrl } from "./embed.ts";
import { exactLinks } from "./links.ts";
import { NormLabPredict } from "./prompts/predict.ts";
import { NormLabTry } from "./prompts/try.ts";
import { defineProperties } from "./settings/properties.ts";
import { EXACT_LINKS, type LinkProvider, READ_TEXT } from "./widget-bridge.ts";

const provider: LinkProvider = {
  [READ_TEXT]: readText,
  [EXACT_LINKS]: () => pool.start().then(async () => exactLinks(pool, await labFor(true))),
};
Object.assign(NormLab, provider);
defineProperties(NormLab.prototype);
customElements.define("norm-lab", NormLab);
customElements.define("norm-lab-predict", NormLabPredict);
customElements.define("norm-lab-try", NormLabTry);

const embedded = document.querySelector("norm-lab[data-normlab-embed]");
if (embedded instanceof NormLab) followUrl(embedded);
if (isPackaged("figure")) trackFigure();
