// The figures that a release is held to. A later release may add cases, but never changes one.
import { writeFileSync } from "node:fs";
import type { Page } from "puppeteer-core";
import { checkpoints } from "../api/checkpoint/files.ts";
import { cardAt, pickFolder } from "../browser/checkpoint-cards.ts";
import { chooseFromMenu, copied, download, settled } from "../browser/harness.ts";
import { recorded } from "./releases.ts";

const MODEL = "width=6&heads=1&context=5";
const TRAINING = `${MODEL}&batch-size=2&autoplay`;

/** The folders of tests/api/fixtures/checkpoints that the checkpoint view is given. */
export const MODELS = { modelA: "gpt2", modelB: "bert" };

/** By the name of the JSON file that each is saved as. */
const FIGURES = {
  block: "block&block=transformer&weight-gain=3",
  "block-own-matrix": "block&input=a,b,c%0A1,2,4%0A-3,0.5,7",
  growth:
    "growth&layers=5&input-length=sqrt-width&placements=mix,custom:input-norm:skip-scale=1.5,custom:skip-scale=1e200",
  "growth-transformer": `growth&stack=transformer&layers=3&${MODEL}&norm=rms&activation=swiglu&positions=rope&qk-norm`,
  decomposition: "decomposition&layers=4&bars=norms",
  init: `init&layers=2&${MODEL}&matrix-width=8`,
  gradients: `gradients&layers=3&${MODEL}&seeds=3&ffn-width=7&bias&causal=false&init=gpt2&init-gain=2`,
  "gradients-paper": "gradients&mode=depths&setup=paper&depths=1,2&width=6&context=5&seeds=2",
  designer: `designer&design=custom:sum-norm:branch-scale=0.5:learned-scale=block&rivals=lns&layers=2&${MODEL}&seeds=2`,
  precision: "precision&layers=5&format=fp16&branch-gain=1e5",
  train: `train&layers=2&steps=4&${TRAINING}&schedule=cosine&clip=1&runs=pre;post+warmup%3D2+init%3Dnormal;none+rate%3D1e12`,
  stability: `stability&steps=3&${TRAINING}&depths=1,2&rates=0.01,1e12&placements=post&cell=post,0.01,2`,
  "stability-compare": `stability&mode=compare&seeds=2&layers=1&steps=3&${TRAINING}&rates=0.01&weight-decay=0.1`,
  checkpoint: "checkpoint&text=the+tern&seed=3",
  geometry: "geometry&norm=rms&vector=1,-2,0.5&gradient=0.3,1,2",
  "geometry-walk": `geometry&mode=walk&layers=2&${MODEL}&placements=pre,deepnorm`,
  highway: `highway&layers=2&${MODEL}&batch-size=2&train&steps=2&placements=post,Half+{x+%3D+x+%2B+F(norm(x))/2}`,
  attention: `attention&layers=2&${MODEL}&batch-size=2&train&steps=2&phrase=a+tern`,
  "attention-induction": "attention&task=induction&layers=1&width=6&heads=1&context=11",
  "designer-program": `designer&design=parallel&rivals=pre&layers=2&${MODEL}&seeds=2`,
  "train-induction":
    "train&task=induction&layers=1&steps=3&width=6&heads=1&context=11&autoplay&runs=b2t+optimizer%3Dmuon",
  "stability-any": `stability&mode=any&layers=1&steps=3&${TRAINING}&placements=keel&columns=beta2&column-values=0.9,0.99&rows=warmup&row-values=0,2`,
};

/** Runs each figure of dist/site to its end, and keeps what its menu gives: the link, and the JSON file. */
export async function recordFigures(release: string, page: Page, origin: string): Promise<number> {
  const links = {};
  for (const [name, query] of Object.entries(FIGURES)) {
    await page.goto(`${origin}/embed.html?view=${query}&exact`);
    for (const [key, folder] of name === "checkpoint" ? Object.entries(MODELS) : []) {
      await pickFolder(page, key, checkpoints + folder);
      await cardAt(page, key, "loaded");
    }
    const { error } = await settled(page);
    if (error) throw new Error(`${name}: ${error}`);
    links[name] = new URL(await copied(page, () => chooseFromMenu(page, "Copy link"))).search;
    writeFileSync(
      recorded(release, `${name}.figure.json`),
      (await download(page, () => chooseFromMenu(page, "JSON"))).bytes,
    );
  }
  writeFileSync(recorded(release, "links.json"), `${JSON.stringify(links, null, 2)}\n`);
  return Object.keys(links).length;
}
