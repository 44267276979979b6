/** The most tokens that are joined in search of whole characters. */
const MAX_PIECES = 8;

/** A byte-level token may be part of a character. It is labelled with the whole, as in "語 1/2". */
export function labelsOf(ids: number[], decode: (ids: number[]) => string, size: number): string[] {
  const labels: string[] = [];
  while (labels.length < ids.length) {
    const start = labels.length;
    const textOf = (count: number) => decode(ids.slice(start, start + count));
    const counts = Array.from({ length: Math.min(MAX_PIECES, ids.length - start) }, (_, index) => index + 1);
    const pieces = counts.find((count) => !textOf(count).includes("\ufffd")) ?? 1;
    const text = textOf(pieces);
    const id = ids[start] as number;
    const label = id < size ? text.trim() || (text.includes("\n") ? "↵" : "␣") : `#${id}`;
    labels.push(...counts.slice(0, pieces).map((piece) => (pieces > 1 ? `${label} ${piece}/${pieces}` : label)));
  }
  return labels;
}
