import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../tools/run/paths.ts";
import { checkpoints } from "../../api/checkpoint/files.ts";

export const views = readdirSync(join(root, "web/views"));

/** Short runs for the views that train; the others keep their defaults. The Hub is never asked. */
const settings = {
  train: "autoplay&steps=20&layers=2",
  depth: "steps=20&layers=2",
  stability: "autoplay&steps=10&rates=0.001,0.01&depths=1,2",
  checkpoint: "model-a=files&model-b=files&text=the+thin+tern",
};

export const addressOf = (view: string) => `embed.html?view=${view}&exact&${settings[view] ?? ""}`;

const filesOf = (model: string) =>
  readdirSync(checkpoints + model).map((name) => [name, readFileSync(join(checkpoints, model, name), "base64")]);

/** The files to drop on each of a view's model cards. */
export const modelsFor = (view: string) => (view === "checkpoint" ? ["gpt2", "bert"].map(filesOf) : []);

/** Runs in the page, through any driver: brings the widget to its result, and returns what it shows as JSON. */
export async function showResult(models: [name: string, base64: string][][]) {
  await customElements.whenDefined("norm-lab");
  const widget = document.querySelector("norm-lab");
  const all = (selector: string) => [...widget.shadowRoot.querySelectorAll(selector)];
  await widget.settled();

  for (const [index, files] of models.entries()) {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of files) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
    }
    const drop = Object.defineProperty(new Event("drop"), "dataTransfer", { value: dataTransfer });
    all("[data-model]")[index].dispatchEvent(drop);
  }
  while (all('[data-step="loaded"], [data-step="failed"]').length < models.length) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }

  const state = await widget.settled();
  const sizes = all(".chart").map((chart) => chart.querySelector("svg")?.getBoundingClientRect());
  return JSON.stringify({
    state,
    problems: all(".notice.error, .problem").map(({ textContent }) => textContent.trim()),
    caption: all(".caption")[0]?.textContent,
    summaries: all(".chart").map((chart) => chart.getAttribute("aria-label")),
    drawn: sizes.filter((size) => size?.width > 100 && size.height > 40).length,
    overflows: document.documentElement.scrollWidth > innerWidth,
    result: widget.result,
  });
}

/** Runs in the page: picks a PNG from the menu, and returns its size and the SVG that it was drawn from. */
export async function exportImage(label: string) {
  const { shadowRoot } = document.querySelector("norm-lab");
  const { drawImage } = CanvasRenderingContext2D.prototype;
  const { createObjectURL } = URL;
  let source = "";
  CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
    source = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
    drawImage.call(this, image, ...place);
  };
  HTMLAnchorElement.prototype.click = () => {};
  const saved = new Promise<Blob>((resolve) => {
    URL.createObjectURL = (file) => {
      if (file.type === "image/png") resolve(file);
      return createObjectURL(file);
    };
  });
  shadowRoot.querySelector(".menu-button").click();
  const find = () => [...shadowRoot.querySelectorAll("[role=menuitem]")].find((item) => item.textContent === label);
  while (!find()) await new Promise((resolve) => setTimeout(resolve, 20));
  find().click();
  // A figure of many charts first shows its slide, with those that fit.
  await document.querySelector("norm-lab").updateComplete;
  shadowRoot.querySelector(".sheet button.primary")?.click();

  const picture = await createImageBitmap(await saved);
  const { width, height } = picture;
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  drawImage.call(context, picture, 0, 0);
  const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
  return { width, height, inked: pixels.filter((pixel) => pixel !== pixels[0]).length / pixels.length, source };
}
