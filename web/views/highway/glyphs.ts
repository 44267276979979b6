// The small marks that stand for a strip's parts, and their key.
import { type SVGTemplateResult, svg } from "lit";
import { colours, textWidth } from "../../kit/charts/index.ts";
import type { Part } from "../../kit/circuit/parts.ts";

const RING = { fill: colours.background, stroke: colours.text };
const ringed = (sign: string) =>
  svg`<circle r="5" fill=${RING.fill} stroke=${RING.stroke} /><path d=${sign} stroke=${RING.stroke} />`;

export const thinWire = (path: string) =>
  svg`<path d=${path} stroke=${colours.muted} stroke-width="0.75" stroke-dasharray="1.5 2.5" />`;

function lettered(letter: string, isClosed: boolean) {
  const ink = isClosed ? colours.muted : colours.text;
  return svg`<rect x="-7.5" y="-7.5" width="15" height="15" rx="3" fill=${RING.fill} stroke=${ink}
    stroke-dasharray=${isClosed ? "2 2" : "none"} />
    <text dy="0.35em" text-anchor="middle" font-size="10" font-weight="600" fill=${ink}>${letter}</text>`;
}

/** A part's mark, and what the key calls it. */
export function glyphOf({ kind, label }: Part, isRow: boolean, isClosed = false): [string, SVGTemplateResult] {
  switch (kind) {
    case "sublayer":
      return [label.toLowerCase(), lettered(label === "Feed-forward" ? "FF" : label.charAt(0), isClosed)];
    case "matrix":
      return ["matrix", lettered("W", false)];
    case "norm":
      return [
        "norm",
        svg`<rect x="-2" y="-13" width="4" height="26" rx="2" fill=${colours.text} stroke=${colours.background}
          transform="rotate(${isRow ? 0 : 90})" />`,
      ];
    case "sum":
      return ["add", ringed("M-3 0h6M0 -3v6")];
    case "blend":
      return ["blend", svg`<circle r="4.5" fill=${colours.text} stroke=${colours.background} />`];
    case "product":
    case "weighted":
      return ["multiply", ringed("M-2 -2l4 4M-2 2l4 -4")];
    default:
      return ["scale or squash", svg`<path d="M-4.5 0L0 -4.5L4.5 0L0 4.5z" fill=${RING.fill} stroke=${RING.stroke} />`];
  }
}

export function drawKey(parts: Part[], width: number, top: number, isRow: boolean) {
  const entries = new Map([...parts.map((part) => glyphOf(part, isRow)), ["too thin to draw", thinWire("M-8 0H8")]]);
  let [x, y] = [0, top + 12];
  const marks = [...entries].map(([name, mark]) => {
    const size = textWidth(name) + 38;
    if (x + size - 16 > width) [x, y] = [0, y + 20];
    x += size;
    return svg`<g transform="translate(${x - size + 9} ${y})"><g transform="scale(${name === "norm" ? 0.65 : 1})">${mark}</g>
      <text x="13" dy="0.35em" fill=${colours.muted}>${name}</text></g>`;
  });
  return { marks, bottom: y + 12 };
}
