/** A PNG file's address, from four bytes for each pixel: red, green, blue and opacity. */
export function imageUrl(pixels: Uint8ClampedArray<ArrayBuffer>, width: number, height: number): string {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(new ImageData(pixels, width, height), 0, 0);
  return canvas.toDataURL();
}
