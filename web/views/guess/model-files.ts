/** The weights of one twin. The widget's build puts tools/build/fetched-models.ts in place of this file. */
export async function modelFile(trained: "pre" | "post"): Promise<Uint8Array<ArrayBuffer>> {
  const file = trained === "pre" ? import("./pre.safetensors?base64") : import("./post.safetensors?base64");
  return Uint8Array.from(atob((await file).default), (character) => character.charCodeAt(0));
}
