// Weights that are right but for their layout: PyTorch stores a matrix as [out, in], and normlab as [in, out].
import { type Place, refuse } from "../schema.ts";
import { formatShape, quote } from "./safetensors.ts";

/** Refuses the file as transposed if every tensor that has another shape than it needs has that shape reversed. */
export function refuseTransposed(
  place: Place,
  tensors: readonly { name: string; shape: readonly number[]; needed: readonly number[] }[],
): void {
  const misfits = tensors.filter(({ shape, needed }) => shape.join() !== needed.join());
  const [first] = misfits;
  if (!first || misfits.some(({ shape, needed }) => shape.toReversed().join() !== needed.join())) return;
  const example = `${quote(first.name)} is ${formatShape(first.shape)}, where ${formatShape(first.needed)} is needed`;
  refuse(place, `has its matrices transposed: ${example}; transpose them, the square ones too`, "format");
}

/** The exported script's model has this tensor, under whatever DDP or torch.compile puts before it. */
export function refuseStateDict(place: Place, tensors: readonly { name: string }[]): void {
  if (!tensors.some(({ name }) => /(^|\.)embed\.tokens\.weight$/.test(name))) return;
  const cause = "is the state_dict of an exported PyTorch model, whose matrices are transposed and named otherwise";
  refuse(place, `${cause}; the script's --save weights.safetensors writes normlab's own file`, "format");
}
