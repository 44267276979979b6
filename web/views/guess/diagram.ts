// The words, their way through the model, and the guesses. The sublayers run along rows, which wrap like lines of text.
import { range } from "d3-array";
import { css, nothing, svg } from "lit";
import { colours, drawing, type Frame, formatNumber, placementStyle } from "../../kit/charts/index.ts";
import type { Result } from "./compute.ts";
import type { Settings } from "./options.ts";

const MONOSPACE = "ui-monospace, Menlo, Consolas, monospace";
const CHARACTER_WIDTH = 10;
/** From this width on, all the sublayers stand in one row. */
const ONE_ROW_FROM = 680;
const MARGIN = 6;
/** Heights, from the wire that comes back to the start of a row. */
const ROW = { label: 17, box: 23, norm: 63, stream: 86, number: 106, height: 115 };
const FIRST_ROW = 48;
/** The wire to the guesses runs this much lower, to clear a norm on it from the numbers above. */
const EXIT_DROP = 6;
const BOX_HEIGHT = 22;
const TILE = { width: 58, height: 48, gap: 6, top: 38 };

export const percent = (share: number) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const lengthText = (length: number) => formatNumber(length, length < 10 ? 2 : 3);

const thickness = (length = 1) => Math.min(1 + 1.5 * Math.log2(1 + length / 7), 9);
const wire = (path: string, width = 1.25) =>
  svg`<path d=${path} fill="none" stroke=${colours.muted} stroke-width=${width} stroke-linejoin="round" />`;
const note = (x: number, y: number, text: string, anchor = "start") =>
  svg`<text x=${x} y=${y} text-anchor=${anchor} fill=${colours.muted}>${text}</text>`;

/** As much of the words and of the model's own as fits in one line. `x` is the middle of the last character read. */
function sentence({ read, written }: Result, width: number, colour: string) {
  const room = Math.floor(width / CHARACTER_WIDTH);
  const own = written.slice(0, Math.floor(0.6 * room));
  const given = read.slice(own.length - room);
  const end = given.length * CHARACTER_WIDTH;
  const letters = (text: string, from: number) => range(text.length).map((at) => from + at * CHARACTER_WIDTH);
  const line = (text: string, from: number, fill: string, weight: number) =>
    svg`<text x=${letters(text, from).join(" ")} y="34" font-family=${MONOSPACE} font-size="16" font-weight=${weight}
      fill=${fill}>${text.replaceAll(" ", "\u00a0")}</text>`;
  const marks = svg`${end > 50 ? note(0, 11, "It reads") : nothing}${note(end + 2, 11, "and then writes")}
    <rect x=${end - CHARACTER_WIDTH - 0.5} y="18" width=${CHARACTER_WIDTH + 1} height="23" rx="3"
      fill=${colours.surface} stroke=${colours.muted} />
    ${line(given, 0, colours.text, 400)}${line(own, end + 2, colour, 700)}`;
  return { marks, x: end - CHARACTER_WIDTH / 2 };
}

function normSwitch(x: number, y: number, number: number, isIn: boolean, colour: string, toggle: () => void) {
  const key = (event: KeyboardEvent) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    toggle();
  };
  return svg`<g class="norm" transform="translate(${x} ${y})" role="switch" aria-checked=${isIn}
    aria-label="Norm ${number}" tabindex="0" @click=${toggle} @keydown=${key}>
    <rect x="-21" y="-17" width="42" height="34" fill="transparent" />
    <rect x="-19" y="-9" width="38" height="18" rx="9" fill=${isIn ? colour : "none"} stroke=${colour}
      stroke-dasharray=${isIn ? "none" : "2 3"} />
    ${isIn ? svg`<text y="3.5" text-anchor="middle" font-size="11" font-weight="600" fill=${colours.background}>norm</text>` : nothing}
  </g>`;
}

/** A branch that leaves the stream at `fork`, passes through its box, and is added at `sum`. */
function branch(left: number, width: number, fork: number, sum: number, name: string) {
  const under = ROW.box + BOX_HEIGHT;
  return svg`${wire(`M${fork} ${ROW.stream}V${under}M${sum} ${under}V${ROW.stream - 8}m-3.5 -6l3.5 6l3.5 -6`)}
    <rect x=${left + 2} y=${ROW.box} width=${width - 4} height=${BOX_HEIGHT} rx="5" fill=${colours.surface}
      stroke=${colours.muted} />
    <text x=${left + width / 2} y=${ROW.box + 15} text-anchor="middle" font-size=${width < 90 ? 10.5 : 12}>${name}</text>
    <circle cx=${sum} cy=${ROW.stream} r="7.5" fill=${colours.background} stroke=${colours.text} />
    <path d="M${sum - 4} ${ROW.stream}h8m-4 -4v8" stroke=${colours.text} stroke-width="1.5" />`;
}

function guessTiles({ guesses }: Result, width: number, colour: string) {
  const pitch = Math.min(TILE.width + TILE.gap, width / guesses.length);
  const size = pitch - TILE.gap;
  return guesses.map(({ label, probability }, rank) => {
    const filled = TILE.height * (probability || 0);
    return svg`<g transform="translate(${rank * pitch + 0.5} ${TILE.top})" text-anchor="middle">
      <rect y=${TILE.height - filled} width=${size} height=${filled} fill=${colour} fill-opacity="0.28" />
      <rect width=${size} height=${TILE.height} rx="2" fill="none" stroke=${colours.border} />
      <text x=${size / 2} y="22" font-family=${MONOSPACE} font-size=${label === " " ? 12 : 20}
        font-weight="700">${label === " " ? "space" : label}</text>
      <text x=${size / 2} y="41">${percent(probability)}</text>
    </g>`;
  });
}

export function diagram({ width }: Frame, result: Result, settings: Settings, toggle: (norm: number) => void) {
  const { lengths } = result;
  const { colour } = placementStyle(settings.norms);
  const count = lengths.length - 1;
  const perRow = width >= ONE_ROW_FROM ? count : count / 2;
  const [start, end] = [MARGIN, width - MARGIN];
  const cell = (end - start - 8) / perRow;
  const bottom = FIRST_ROW + (count / perRow) * ROW.height;
  const words = sentence(result, width - 2, colour);
  const norm = (x: number, y: number, number: number) =>
    normSwitch(x, y, number, !settings.removed?.includes(number), colour, () => toggle(number));

  const sublayers = range(count).map((index) => {
    const [row, column] = [Math.floor(index / perRow), index % perRow];
    const left = start + 4 + column * cell;
    const isPre = settings.norms === "pre";
    const [fork, sum] = isPre ? [left + 0.28 * cell, left + 0.78 * cell] : [left + 0.1 * cell, left + 0.33 * cell];
    const [before, after = Number.NaN] = [lengths[index], lengths[index + 1]];
    const comesFrom = column > 0 ? `M${left} ${ROW.stream}` : `M${row > 0 ? end : words.x} -7V0H${start}V${ROW.stream}`;
    const goesTo = column < perRow - 1 ? `H${left + cell + 0.5}` : `H${end}V${ROW.height - 6}`;
    return svg`<g transform="translate(0 ${FIRST_ROW + row * ROW.height})">
      ${wire(`${comesFrom}H${sum}`, thickness(before))}${wire(`M${sum} ${ROW.stream}${goesTo}`, thickness(after))}
      ${index % 2 === 0 ? note(left + cell, ROW.label, `block ${index / 2 + 1}`, "middle") : nothing}
      ${branch(left, cell, fork, sum, index % 2 === 0 ? "attention" : "feed-forward")}
      ${isPre ? norm(fork, ROW.norm, index + 1) : norm(left + 0.73 * cell, ROW.stream, index + 1)}
      ${index === 0 ? note(left + 4, ROW.number, "length") : nothing}
      ${index === 0 ? svg`<text x=${left + 4} y=${ROW.label} font-weight="700">${lengthText(before ?? Number.NaN)}</text>` : nothing}
      <text data-length x=${left + cell - 5} y=${ROW.number} text-anchor="end" font-weight="700" stroke=${colours.background}
        stroke-width="3" paint-order="stroke">${lengthText(after)}</text>
    </g>`;
  });

  const exit = TILE.width / 2;
  return drawing(
    { width, height: bottom + TILE.top + TILE.height + 2 },
    svg`${words.marks}${sublayers}
      <g transform="translate(0 ${bottom})">
        ${wire(`M${end} -7V${EXIT_DROP}H${exit}V${TILE.top - 2}`, thickness(lengths.at(-1)))}
        ${settings.trained === "pre" ? norm(end - 0.72 * cell, EXIT_DROP, count + 1) : nothing}
        ${note(exit + 12, TILE.top - 7, "Its guesses for the next character")}${guessTiles(result, width, colour)}
      </g>`,
  );
}

export const diagramStyles = css`
  .norm { cursor: pointer; }
  .norm:hover { opacity: 0.75; }
  .norm:focus:not(:focus-visible) { outline: none; }
  .field[data-option="words"] { flex: 1 1 10rem; max-width: 34rem; }
  .fields .field:not(.wide) > #words { width: 100%; font-size: 1rem; }
`;
