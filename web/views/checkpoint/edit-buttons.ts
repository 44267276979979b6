// The buttons that write the usual edits into a rewiring. They count blocks from 1, as the charts do.
import { range } from "d3-array";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import * as edits from "../../kit/checkpoints/edits.ts";
import { inputOf, select } from "../../kit/index.ts";
import type { ModelResult } from "./result.ts";
import { peakOf, skipCosts } from "./story.ts";

export interface Editing {
  id: string;
  program: string;
  sizes: { layers: number; width: number };
  /** The model's own wiring, which tells what kind it is. */
  own: string;
  hasOneStream: boolean;
  /** Its measurements suggest the blocks to drop and the channel to zero. */
  measured: ModelResult | undefined;
  /** What the reader has entered beside the buttons. */
  entries: Map<string, string>;
  /** Enters the edited program, or says why the edit threw or gave none. */
  apply(edit: () => string | undefined): void;
  redraw(): void;
}

const EVERY_BLOCK = "";

/** Reads "3, 5-7" as the blocks 2, 4, 5 and 6. */
export function readBlocks(text: string, layers: number): number[] {
  const parts = text
    .replace(/\s*(?:[-–]|\bto\b)\s*/g, "-")
    .split(/[\s,;]+|\band\b/)
    .filter(Boolean);
  const blocks = parts.map((part) => {
    const [, first = "", last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    const [from, to] = [Number(first), Number(last)];
    return from >= 1 && from <= to && to <= layers ? range(from - 1, to) : [];
  });
  if (blocks.length === 0 || blocks.some((each) => each.length === 0))
    throw new Error(`Give blocks from 1 to ${layers}, such as “${layers}” or “1, ${Math.ceil(layers / 2)}-${layers}”.`);
  return [...new Set(blocks.flat())].sort((a, b) => a - b);
}

function readChannel(text: string, width: number): number {
  if (/^\d+$/.test(text.trim()) && Number(text) < width) return Number(text);
  throw new Error(`Give a channel from 0 to ${width - 1}.`);
}

export function editButtons(editing: Editing) {
  const { id, program, own, hasOneStream, measured, entries, apply, redraw } = editing;
  const { layers, width } = editing.sizes;
  const enter = (name: string) => (text: string) => {
    entries.set(name, text);
    redraw();
  };
  const list = (name: string, label: string, choices: string[][], start = 0) => {
    const [value = ""] = choices.find(([each]) => each === entries.get(name)) ?? choices[start] ?? [];
    const control = html`<label><span class="unseen">${label}</span>${select(`${id}-${name}`, choices, value, enter(name))}</label>`;
    return { value, block: Number(value), control };
  };
  const box = (name: string, label: string, suggested: string) => {
    const value = entries.get(name) ?? suggested;
    const control = html`<input id="${id}-${name}" type="text" aria-label=${label} autocomplete="off" .value=${live(value)}
      @input=${(event: Event) => entries.set(name, inputOf(event).value)} />`;
    return { read: () => entries.get(name) ?? suggested, control };
  };
  const row = (name: string, label: string, edit: () => string | undefined, ...rest: unknown[]) =>
    html`<div class="row" data-edit=${name}><button type="button" @click=${() => apply(edit)}>${label}</button>${rest}</div>`;

  const blocks = range(layers).map((block) => [String(block), String(block + 1)]);
  const pairs = range(layers - 1).map((block) => [String(block), `${block + 1} and ${block + 2}`]);
  const middle = Math.floor((layers - 1) / 2);
  const spare = (measured && skipCosts(measured)?.spare) ?? [];
  const norms = edits.normsIn(program);

  const dropped = box("drop", "Blocks to drop", spare.map((block) => block + 1).join(", "));
  const [first, second] = [
    list("swap", "First block to swap", blocks, middle),
    list("with", "Second block to swap", blocks, middle + 1),
  ];
  const repeated = list("repeat", "Block to repeat", blocks, middle);
  const pair = list("parallel", "Blocks to run in parallel", pairs, middle);
  const norm = list(
    "norm",
    "Norm to remove",
    norms.map((name) => [name, name]),
  );
  const from = list("from", "Block to remove it from", [
    [EVERY_BLOCK, "every block"],
    ...blocks.map(([block = "", label]) => [block, `block ${label}`]),
  ]);
  const isInBlock = norm.value.startsWith("b.");
  const channel = box("channel", "Channel to zero", String((measured && peakOf(measured)?.channel) ?? 0));

  const swap = () => {
    if (first.block === second.block) throw new Error("Choose two different blocks.");
    return edits.swapBlocks(program, first.block, second.block, layers);
  };
  const removal = () =>
    edits.removeNorm(program, norm.value, isInBlock && from.value !== EVERY_BLOCK ? from.block : undefined);
  return [
    row("drop", "Drop blocks", () => edits.dropBlocks(program, readBlocks(dropped.read(), layers)), dropped.control),
    layers > 1 ? row("swap", "Swap blocks", swap, first.control, second.control) : nothing,
    row("repeat", "Repeat block", () => edits.repeatBlock(program, repeated.block), repeated.control),
    layers > 1 && hasOneStream
      ? row("parallel", "Run in parallel", () => edits.runInParallel(program, pair.block), pair.control)
      : nothing,
    edits.moveNorms(own) ? row("move", "Move the norms behind the sums", () => edits.moveNorms(program)) : nothing,
    norms.length > 0 ? row("norm", "Remove norm", removal, norm.control, isInBlock ? from.control : nothing) : nothing,
    hasOneStream
      ? row(
          "channel",
          "Zero channel",
          () => edits.zeroChannel(program, readChannel(channel.read(), width)),
          channel.control,
        )
      : nothing,
  ];
}
