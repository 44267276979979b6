// npm run engines: compiles both engines and their threaded twins, and refreshes bindings/prebuilt.
import { join } from "node:path";
import { compile, copyEngines } from "./engines/compile.ts";
import { recordDigest, sourceDigest } from "./engines/digest.ts";
import { root } from "./run/paths.ts";
import { main } from "./run/stages.ts";
import { toolchain } from "./setup/toolchain.ts";

await main(async () => {
  // Taken first, so that an edit made while the compiler runs leaves the digest out of date.
  const digest = sourceDigest(root);
  await compile("wasm", await toolchain(), "plain-engines", "threaded-engines");
  copyEngines("plain", join(root, "bindings", "prebuilt"));
  copyEngines("threaded", join(root, "bindings", "prebuilt", "threaded"));
  recordDigest(root, digest);
  console.log("bindings/prebuilt is up to date.");
});
