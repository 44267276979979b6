// npm run typecheck: the TypeScript, and the Python of the exported script.
import { mypy } from "./lint/python.ts";
import { run } from "./run/commands.ts";
import { Stages } from "./run/stages.ts";

const stages = new Stages();
await stages.check("TypeScript", () => run(process.execPath, ["node_modules/typescript/bin/tsc", "--noEmit"]));
await stages.check("mypy", mypy);
stages.finish();
