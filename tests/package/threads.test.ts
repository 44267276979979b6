import { rmSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { linkedProject } from "./examples.ts";
import { runIn } from "./projects.ts";

const folder = linkedProject();
afterAll(() => rmSync(folder, { recursive: true }));

test("threads do not keep Node alive, and end once their engine is dropped", async () => {
  const code = `
    import { setTimeout as sleep } from "node:timers/promises";
    import { load } from "normlab";
    let living = 0;
    process.on("worker", (worker) => (living++, worker.on("exit", () => living--)));
    const kept = await load({ threads: 2 });
    await load({ threads: 3 }).then(({ threads }) => console.log(threads, living));
    while (living > 1) await sleep(20, gc());
    console.log(kept.threads, living);`;
  const flags = ["--expose-gc", "--input-type=module"];
  expect(await runIn(folder, process.execPath, ...flags, "--eval", code)).toBe("3 3\n2 1");
});
