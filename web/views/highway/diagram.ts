// The stacks, with each wire as thick as its gradient: in rows where there is room, and in columns on a phone.
import { max } from "d3-array";
import { nothing, type SVGTemplateResult, svg } from "lit";
import { colours, drawing, type Frame, formatNumber, type Look, shorten, textWidth } from "../../kit/charts/index.ts";
import { layOut, type Place, type Strip } from "./layout.ts";
import type { Flow, RoadMap } from "./result.ts";

export interface Stack extends Look {
  wiring: RoadMap;
  flow: Flow;
}

export interface Showing {
  isClosed: boolean;
  log: boolean;
}

/** From a place along the strip and a lane, and then so many pixels towards the higher lanes, to the page. */
type ToPage = (along: number, lane: number, offset?: number) => [x: number, y: number];

const NARROWEST_ROW = 560;
const COLUMN_LENGTH = 520;
const COLUMN_MARGINS = 76;
const LANE = 40;
const WIDTH = { ofOne: 7, most: 11, least: 0.25 };
/** On the log scale, this many powers of ten below 1 have no thickness. */
const DECADES = 6;
const ROOM_FOR_NUMBERS = 44;

export function formatShare(share: number): string {
  if (share === 1) return "1";
  return formatNumber(share, share < 0.1 ? 1 : 2);
}

/** One scale for all stacks. It shrinks where the thickest wire would cover its neighbours. */
function thicknessScale(stacks: readonly Stack[], log: boolean) {
  const size = (share: number) => (log ? Math.max(0, 1 + Math.log10(share) / DECADES) : share);
  const largest = max(stacks, ({ flow }) => max([...flow.totals, ...flow.wires.flat()].filter(Number.isFinite))) ?? 1;
  const unit = Math.min(WIDTH.ofOne, WIDTH.most / size(largest));
  return (share: number) => (Number.isFinite(share) ? unit * size(share) : 0);
}

function wire(path: string, width: number, colour: string) {
  return width < WIDTH.least
    ? svg`<path d=${path} stroke=${colours.muted} stroke-width="0.75" stroke-dasharray="1.5 2.5" />`
    : svg`<path data-mark="wire" d=${path} stroke=${colour} stroke-width=${width} />`;
}

/** A little longer than it is, so that no seam shows between one wire and the next. */
const straight = (from: number, to: number, lane: number, toPage: ToPage) =>
  `M${toPage(from - 0.5, lane)}L${toPage(to + 0.5, lane)}`;

/** A wire leaves for an outer lane as late as it can, and comes back from one into the side of its reader. */
function route(from: Place, to: Place, before: Place, toPage: ToPage): string {
  const [start, end] = [toPage(from.fork, from.lane), toPage(to.along, to.lane)];
  if (from.lane === to.lane) return straight(from.fork, to.along, to.lane, toPage);
  const side = Math.sign(to.lane - from.lane);
  if (Math.abs(to.lane) < Math.abs(from.lane) && to.inputs.length > 1) {
    const bend = Math.min(9, to.along - from.fork);
    const corner = `L${toPage(to.along - bend, from.lane)}Q${toPage(to.along, from.lane)} ${toPage(to.along, from.lane, side * bend)}`;
    return `M${start}${corner}L${end}`;
  }
  const at = before === from ? from.fork : (before.along + to.along) / 2;
  const bend = Math.min(9, to.along - at);
  const corner = `L${toPage(at, to.lane, -side * bend)}Q${toPage(at, to.lane)} ${toPage(at + bend, to.lane)}`;
  return `M${start}L${toPage(at, from.lane)}${corner}L${end}`;
}

const SIGNS: Partial<Record<Place["verb"], string>> = { sum: "M-3 0h6M0 -3v6", product: "M-2 -2l4 4M-2 2l4 -4" };
const LETTERS: Partial<Record<Place["verb"], string>> = { attention: "A", ffn: "F", linear: "W" };

function glyph(verb: Place["verb"], isRow: boolean, isClosed = false) {
  const ring = { fill: colours.background, stroke: colours.text };
  const [sign, letter] = [SIGNS[verb], LETTERS[verb]];
  if (verb === "input") return nothing;
  if (verb === "norm")
    return svg`<rect x="-2" y="-13" width="4" height="26" rx="2" fill=${colours.text} stroke=${colours.background}
      transform="rotate(${isRow ? 0 : 90})" />`;
  if (sign)
    return svg`<circle r="5" fill=${ring.fill} stroke=${ring.stroke} /><path d=${sign} stroke=${ring.stroke} />`;
  if (!letter) return svg`<path d="M-4.5 0L0 -4.5L4.5 0L0 4.5z" fill=${ring.fill} stroke=${ring.stroke} />`;
  const ink = isClosed && verb !== "linear" ? colours.muted : colours.text;
  return svg`<rect x="-7.5" y="-7.5" width="15" height="15" rx="3" fill=${ring.fill} stroke=${ink}
    stroke-dasharray=${ink === colours.muted ? "2 2" : "none"} />
    <text dy="0.35em" text-anchor="middle" font-size="10" font-weight="600" fill=${ink}>${letter}</text>`;
}

interface Pen extends Showing {
  toPage: ToPage;
  isRow: boolean;
  length: number;
  thickness(share: number): number;
}

function drawWires({ flow, style, wiring }: Stack, { places }: Strip, { toPage, thickness, length, isRow }: Pen) {
  const isHidden = (place: Place) => place.isFolded && ![0, -1].includes(place.lane);
  const all = places.flatMap((to, index) => {
    const trunk = {
      path: straight(index ? to.along : 0, index === wiring.output ? length + 14 : to.fork, to.lane, toPage),
      share: flow.totals[index],
      isOnSkip: to.lane === 0,
      to,
    };
    const inputs = to.inputs.flatMap((input, port) => {
      const from = places[input] as Place;
      if (isHidden(from) || (to.isFolded && from.lane !== to.lane)) return [];
      const path = route(from, to, places[index - 1] as Place, toPage);
      return {
        path,
        share: flow.wires[index]?.[port],
        isOnSkip: to.lane === 0 && from.lane === 0,
        to: from.road === "branch" ? from : to,
      };
    });
    return isHidden(to) ? [] : [...inputs, trunk];
  });
  const layer = (isBranch: boolean) =>
    all
      .filter(({ to }) => (to.road === "branch") === isBranch)
      .filter(({ share, isOnSkip }) => !isOnSkip || thickness(share ?? 0) >= WIDTH.least)
      .map(({ path, share }) => wire(path, thickness(share ?? 0), style.colour));
  // One dotted line lies under the whole skip path, since many short ones would run together.
  const arrives = thickness(flow.totals[0] ?? 0);
  const half = 3 + arrives / 1.6;
  const tip = svg`<path d="M3 ${-half}V${half}L${-5 - half / 2} 0z" fill=${arrives < WIDTH.least ? colours.muted : style.colour}
    transform="translate(${toPage(0, 0)}) rotate(${isRow ? 0 : -90})" />`;
  return svg`<g fill="none" opacity="0.6">${layer(true)}</g>
    <g fill="none">${wire(straight(0, length, 0, toPage), 0, "")}${layer(false)}</g>${tip}`;
}

/** The gradient at as many boundaries as there is room for, the two ends first. */
function drawNumbers({ wiring, flow }: Stack, { places, lanes }: Strip, { toPage, isRow }: Pen) {
  const all = wiring.boundaryJunctions.map((junction, boundary) => {
    const share = flow.boundaries[boundary] ?? Number.NaN;
    const text = Number.isNaN(share) ? "?" : formatShare(share);
    const size = isRow ? textWidth(text, 13, 700) + 26 : 34;
    return {
      text,
      size,
      along: (places[junction] as Place).fork,
      isEnd: boundary % (flow.boundaries.length - 1) === 0,
    };
  });
  const shown: typeof all = [];
  for (const each of [...all.filter(({ isEnd }) => isEnd), ...all])
    if (shown.every(({ along, size }) => Math.abs(along - each.along) > (size + each.size) / 2)) shown.push(each);
  return shown.map(({ text, along, isEnd }, index) => {
    const [x, y] = toPage(along, lanes[0], isRow ? -26 : -17);
    const anchor = !isRow ? "end" : index === 0 ? "start" : "middle";
    return svg`<text x=${anchor === "start" ? x - 14 : x} y=${y} dy="0.35em" text-anchor=${anchor} font-size=${isEnd && isRow ? 13 : 11}
      font-weight=${isEnd ? 700 : 400} fill=${isEnd ? colours.text : colours.muted}>${text}</text>`;
  });
}

function drawStack(stack: Stack, strip: Strip, pen: Pen) {
  const { toPage, isRow } = pen;
  const { fold, places } = strip;
  const glyphs = places
    .filter(({ isFolded }) => !isFolded)
    .map(
      ({ verb, along, lane }) =>
        svg`<g transform="translate(${toPage(along, lane)})">${glyph(verb, isRow, pen.isClosed)}</g>`,
    );
  const words =
    fold && (fold.first === fold.last ? `block ${fold.first + 1}` : `blocks ${fold.first + 1} to ${fold.last + 1}`);
  const folded =
    fold &&
    svg`<text dy="0.35em" text-anchor="middle" fill=${colours.muted}
      transform="translate(${toPage((fold.from + fold.to) / 2, 1)}) rotate(${isRow ? 0 : -90})">⋯ ${words} ⋯</text>`;
  return svg`<g data-mark="stack">${drawWires(stack, strip, pen)}${glyphs}${folded}${drawNumbers(stack, strip, pen)}</g>`;
}

function drawKey(stacks: readonly Stack[], width: number, top: number, isRow: boolean) {
  const verbs = new Set(stacks.flatMap(({ wiring }) => wiring.junctions.map(({ verb }) => verb)));
  const names = {
    attention: "attention",
    ffn: "feed-forward",
    linear: "matrix",
    norm: "norm",
    sum: "add",
    product: "multiply",
  };
  const entries: [SVGTemplateResult | typeof nothing, string][] = Object.entries(names)
    .filter(([verb]) => verbs.has(verb as Place["verb"]))
    .map(([verb, name]) => [
      svg`<g transform="scale(${verb === "norm" ? 0.65 : 1})">${glyph(verb as Place["verb"], isRow)}</g>`,
      name,
    ]);
  if ([...verbs].some((verb) => verb !== "input" && !(verb in names)))
    entries.push([glyph("scale", isRow), "scale or squash"]);
  entries.push([wire("M-8 0H8", 0, ""), "too thin to draw"]);
  let [x, y] = [0, top + 12];
  const marks = entries.map(([mark, name]) => {
    const size = textWidth(name) + 38;
    if (x + size - 16 > width) [x, y] = [0, y + 20];
    x += size;
    return svg`<g transform="translate(${x - size + 9} ${y})">${mark}<text x="13" dy="0.35em" fill=${colours.muted}>${name}</text></g>`;
  });
  return { marks, bottom: y + 12 };
}

export function drawStacks(frame: Frame, stacks: readonly Stack[], look: Showing) {
  const { width } = frame;
  const isRow = width >= NARROWEST_ROW;
  const length = isRow ? width - 94 : COLUMN_LENGTH;
  const pen = { ...look, isRow, length, thickness: thicknessScale(stacks, look.log) };
  const note = (text: string, [x, y]: number[], anchor: string) =>
    svg`<text x=${x} y=${y} dy="0.35em" text-anchor=${anchor} fill=${colours.muted}>${text}</text>`;
  const strips = stacks.map(({ wiring }) => layOut(wiring, length));
  const narrowest = COLUMN_MARGINS + (LANE / 2) * (max(strips, ({ lanes }) => lanes[1] - lanes[0]) ?? 1);
  const columns = Math.max(1, Math.min(stacks.length, Math.floor(width / narrowest)));
  let bottom = 0;
  const drawn = stacks.map((stack, index) => {
    const strip = strips[index] as Strip;
    const [lowest, highest] = strip.lanes;
    const title = (x: number, y: number, room: number) =>
      svg`<text x=${x} y=${y} font-weight="600" fill=${stack.style.colour}>${shorten(stack.label, room, 600)}</text>`;
    // The half pixels give a gradient of exactly 1 sharp edges, so that it looks as thick all along.
    if (isRow) {
      const [top, lane] = [bottom, Math.min(LANE, 160 / (highest - lowest))];
      const toPage: ToPage = (along, at, offset = 0) => [48 + along, top + 38.5 + (highest - at) * lane - offset];
      bottom += 38 + (highest - lowest) * lane + ROOM_FOR_NUMBERS;
      return svg`${title(0, top + 14, width)}${drawStack(stack, strip, { ...pen, toPage })}
        ${note("input", toPage(-48, 0), "start")}${note("loss", toPage(length + 19, 0), "start")}`;
    }
    const room = width / columns;
    const [left, top] = [(index % columns) * room, Math.floor(index / columns) * (length + 104)];
    const lane = Math.min(LANE, (room - COLUMN_MARGINS) / (highest - lowest));
    const toPage: ToPage = (along, at, offset = 0) => [
      left + 62.5 + (at - lowest) * lane + offset,
      top + 54 + length - along,
    ];
    bottom = top + length + 94;
    return svg`${title(left, top + 14, room - 6)}${drawStack(stack, strip, { ...pen, toPage })}
      ${note("loss", toPage(length + 23, 0), "middle")}${note("input", toPage(-26, 0), "middle")}`;
  });
  const key = drawKey(stacks, width, bottom, isRow);
  return drawing({ width, height: key.bottom }, svg`${drawn}${key.marks}`);
}
