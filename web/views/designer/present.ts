import { svg } from "lit";
import {
  describePlacements,
  fitted,
  isProgram,
  placementLabel,
  placementStyle,
  plural,
  sentences,
} from "../../kit/charts/index.ts";
import { describeCircuit } from "../../kit/circuit/describe.ts";
import { drawCircuit } from "../../kit/circuit/draw.ts";
import { stuckInWords } from "../../kit/circuit/stuck.ts";
import type { Figure, Panel } from "../../kit/index.ts";
import {
  bandsNote,
  type LabelledRun,
  labelRuns,
  layerPanel,
  layerStory,
  layerTable,
  UPDATE_NOTE,
  updateFacts,
} from "../../kit/profiles/layer-figure.ts";
import { trialsCode } from "../../kit/profiles/trials.ts";
import { contenders, trialsOf } from "./compute.ts";
import { OWN_DESIGN } from "./design.ts";
import { layoutOf, shownBlock } from "./diagram.ts";
import { equationText, footnotes } from "./equation/formula.ts";
import type { Settings } from "./options.ts";
import type { Result } from "./result.ts";

const PROFILED = ["stream", "weightGradient", "tokenSimilarity"] as const;

function nameOf(preset: string | null, { design }: Settings): string {
  return preset ? placementLabel(preset) : (isProgram(design) && design.name) || OWN_DESIGN;
}

function labelledRuns(result: Result, settings: Settings): LabelledRun[] {
  const { preset } = result;
  const placements = contenders(settings);
  const looks = describePlacements(placements);
  const style = { ...placementStyle(preset ?? settings.design), width: 3 };
  looks[0] = { label: nameOf(preset, settings), style };
  return labelRuns(result, placements, looks);
}

function wiringInWords({ blocks, program = "" }: Result, { norm }: Settings): string {
  const [first, last] = [blocks[0], blocks.at(-1)].map((wiring) => wiring && equationText(wiring, norm));
  if (!first) return `a program of ${plural(program.trim().split("\n").length, "line")}`;
  return blocks.length === 1 ? first : `${first} in the first block, ${last} in the last`;
}

const [CODE_LINE, CODE_CHARACTER] = [20, 7.9];

/** On the page the editor shows the program and its diagram. An exported image needs its own. */
function designPanels({ wires, program, preset }: Result, settings: Settings): Panel[] {
  if (!wires || program === undefined) return [];
  const layout = layoutOf(wires.schematic, program, settings);
  const paint = { colour: placementStyle(preset ?? {}).colour, sizes: wires.sizes };
  const lines = program.trimEnd().replaceAll("\t", "    ").split("\n");
  // Spaces that do not break, since SVG drops the indent otherwise.
  const code = svg`<g font-family="ui-monospace, Menlo, Consolas, monospace" font-size="13">
    ${lines.map((line, index) => svg`<text y=${(index + 0.8) * CODE_LINE}>${line.replaceAll(" ", "\u00a0")}</text>`)}
  </g>`;
  const codeWidth = CODE_CHARACTER * Math.max(...lines.map(({ length }) => length));
  const shared = { exportOnly: true, finePrint: true, span: "half", holdsAxis: false } as const;
  return [
    {
      ...shared,
      title: nameOf(preset, settings),
      summary: program,
      height: lines.length * CODE_LINE,
      draw: (frame) => fitted(frame, codeWidth, lines.length * CODE_LINE, code),
    },
    {
      ...shared,
      title: `Block ${shownBlock(settings) + 1}, with the magnitude on each wire`,
      summary: describeCircuit(layout, paint).join(" "),
      height: layout.height,
      fixedHeight: true,
      draw: (frame) => fitted(frame, layout.width, layout.height, drawCircuit(layout, paint)),
    },
  ];
}

export function present(result: Result, settings: Settings): Figure {
  const runs = labelledRuns(result, settings);
  const notes = result.blocks.slice(0, 1).flatMap(footnotes);
  return {
    panels: [
      ...designPanels(result, settings),
      ...PROFILED.map(
        (field, index): Panel => ({ ...layerPanel(runs, field, true), span: "third", holdsAxis: index === 0 }),
      ),
    ],
    caption: sentences(
      `The wiring is ${wiringInWords(result, settings)}.`,
      ...notes,
      stuckInWords("It", result.wires ?? {}),
      ...runs.slice(0, 1).map(layerStory),
      UPDATE_NOTE,
      bandsNote(runs),
    ),
    facts: updateFacts(runs),
    table: () => layerTable(runs),
    code: () => trialsCode(trialsOf(settings)),
  };
}
