import { html, render, svg } from "lit";
import { colours, FONT_FAMILY, FONT_SIZE, PALETTE } from "../../kit/charts/index.ts";
import type { Composition } from "./composition.ts";
import type { ComputedFigure } from "./computed-figure.ts";
import { description } from "./saved.ts";

/** The colours that the widget has now, with the page's own custom properties. Without a widget, the light theme's. */
function coloursOf(themed: HTMLElement | null): Map<string, string> {
  const probe = themed?.appendChild(document.createElement("span"));
  const entries = Object.entries(PALETTE).map(([name, [light]]): [string, string] => {
    if (probe) probe.style.color = `var(--colour-${name})`;
    return [`var(--colour-${name})`, probe ? getComputedStyle(probe).color : light];
  });
  probe?.remove();
  return new Map(entries);
}

function resolveColours(image: SVGSVGElement, themed: HTMLElement | null): void {
  const resolved = coloursOf(themed);
  for (const element of [image, ...image.querySelectorAll("*")])
    for (const attribute of element.attributes)
      if (attribute.value.includes("var("))
        attribute.value = attribute.value.replace(/var\(--colour-[\w-]+\)/g, (name) => resolved.get(name) ?? name);
}

export interface Picture {
  source: string;
  width: number;
  height: number;
}

/** A stand-alone SVG file. */
export function svgPicture(
  computed: ComputedFigure,
  { content, width, height }: Composition,
  themed: HTMLElement | null,
): Picture {
  const holder = document.createElement("div");
  render(
    html`<svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" font-family=${FONT_FAMILY}
      font-size=${FONT_SIZE} role="img">${svg`<title>${computed.schema.view.title}</title>
      <metadata>${JSON.stringify(description(computed))}</metadata>
      <rect width=${width} height=${height} fill=${colours.background} />
      ${content}`}</svg>`,
    holder,
  );
  const image = holder.querySelector("svg") as SVGSVGElement;
  resolveColours(image, themed);
  const source = new XMLSerializer()
    .serializeToString(image)
    .replace(/<!--.*?-->/g, "")
    // XML cannot hold control characters or half a surrogate pair, even escaped.
    .replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  return { source, width, height };
}

/** Without the settings, which may hold megabytes of the reader's text. */
export function pictureUrl({ source }: Picture): string {
  return `data:image/svg+xml,${encodeURIComponent(source.replace(/<metadata>.*<\/metadata>/s, ""))}`;
}

export async function pngFile(picture: Picture, pixelsWide: number): Promise<Blob> {
  const { width, height } = picture;
  const image = new Image();
  image.src = pictureUrl(picture);
  await image.decode();
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: pixelsWide, height: Math.round((height * pixelsWide) / width) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const file = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!file) throw new Error("The browser could not make the image.");
  return file;
}
