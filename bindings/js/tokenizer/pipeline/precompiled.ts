// SentencePiece's table of replacements, for which the library substitutes NFKC. It is the byte length of a
// double-array trie over UTF-8, the trie's 32-bit units, and the replacements, each ended by a zero.

/** `tokenizers` looks a grapheme up whole only below this many bytes. */
const GRAPHEME_BYTES = 6;

export function precompiled(base64: string): (text: string) => string {
  const table = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const view = new DataView(table.buffer);
  const replacements = table.subarray(4 + view.getUint32(0, true));
  const unit = (node: number) => view.getUint32(4 + 4 * node, true);
  const children = (node: number) => node ^ ((unit(node) >>> 10) << (unit(node) & 0x200 ? 8 : 0));
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

  /** The replacement of the shortest prefix that has one. */
  function lookUp(text: string): string | undefined {
    let node = 0;
    for (const byte of encoder.encode(text)) {
      node = children(node) ^ byte;
      if (byte === 0 || (unit(node) & 0x800000ff) !== byte) return undefined;
      if (!(unit(node) & 0x100)) continue;
      const start = unit(children(node)) & 0x7fffffff;
      return decoder.decode(replacements.subarray(start, replacements.indexOf(0, start)));
    }
    return undefined;
  }

  const replace = ({ segment }: Intl.SegmentData) =>
    (encoder.encode(segment).length < GRAPHEME_BYTES ? lookUp(segment) : undefined) ??
    Array.from(segment, (character) => lookUp(character) ?? character).join("");
  const graphemes = new Intl.Segmenter();
  return (text) => Array.from(graphemes.segment(text), replace).join("");
}
