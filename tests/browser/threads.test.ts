import { expect, onTestFinished, test } from "vitest";
import { startHub } from "../api/checkpoint/local-hub.ts";
import { act, cardAt } from "./checkpoint-cards.ts";
import { ISOLATED } from "./harness.browser.ts";
import { ready, serveSite, useSite } from "./harness.ts";

const site = useSite();

test("an isolated page measures a pretrained model on every core, and any other page gets the same on one", async () => {
  const [hub, isolated] = await Promise.all([startHub({}), serveSite(ISOLATED)]);
  onTestFinished(() => Promise.all([hub.close(), isolated.close()]).then(() => {}));
  const query = new URLSearchParams({ view: "checkpoint", "model-a": "tiny/gpt2", text: "the thin", hub: hub.url });

  async function measure({ origin, served }) {
    const page = await site.open(`${origin}/embed.html?${query}`, {
      allow: [/outside request: http:\/\/127\.0\.0\.1:/, /Failed to load resource/],
      before: () => Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 }),
    });
    const threadedFiles = () => served.filter((path) => path.startsWith("/threaded-"));
    await ready(page);
    expect(threadedFiles()).toEqual([]);
    await act(page, "modelA");
    await cardAt(page, "modelA", "quoted");
    await act(page, "modelA");
    expect((await cardAt(page, "modelA", "loaded", "failed")).problem).toBeNull();
    const { result } = await ready(page);
    const names = await Promise.all(page.workers().map((worker) => worker.url()));
    return { result, files: new Set(threadedFiles()).size, scripts: new Set(names).size };
  }

  const [alone, shared] = [await measure(site.server), await measure(isolated)];
  expect([alone.files, shared.files]).toEqual([0, 1]);
  // The pool's workers share one script, and each lent thread has its own.
  expect(alone.scripts).toBe(1);
  expect(shared.scripts).toBeGreaterThanOrEqual(3);
  expect(shared.result).toEqual(alone.result);
  expect(alone.result).not.toBeNull();
});
