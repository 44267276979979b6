// npm run test:races: the core's tests under ThreadSanitizer.
import { compile } from "./engines/compile.ts";
import { Stages } from "./run/stages.ts";
import { ctest } from "./run/suites.ts";
import { toolchain } from "./setup/toolchain.ts";

const stages = new Stages();
const tools = await stages.prepare("Get the toolchain", toolchain);
if (tools && (await stages.check("Compile the core for ThreadSanitizer", () => compile("races", tools))))
  await stages.check("Core tests, under ThreadSanitizer", () => ctest(tools.env, "races"));
stages.finish();
