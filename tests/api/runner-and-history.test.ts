import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { History } from "../../web/kit/history.ts";
import { Runner } from "../../web/kit/runner.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

describe("the runner", () => {
  function harness(milliseconds: number, manner = {}) {
    const runner = new Runner(() => {});
    const [begun, finished]: number[][] = [[], []];
    const run = (value: number, seconds = 0) =>
      runner.run({
        ...manner,
        seconds,
        // It ignores its signal, as a call into the core does.
        work: () => new Promise((resolve) => begun.push(value) && setTimeout(resolve, milliseconds, value)),
        done: (answer) => finished.push(answer),
      });
    return { runner, run, begun, finished };
  }

  test("drops the answer of a task that was replaced", async () => {
    const { runner, run, begun, finished } = harness(1000);
    for (const value of [1, 2]) run(value);
    await vi.runAllTimersAsync();
    expect([begun, finished, runner.state]).toEqual([[1, 2], [2], { is: "idle" }]);
  });

  test("cancels older work once the slider rests", async () => {
    const { run, begun, finished } = harness(1000, { isPatient: true });
    for (const value of [1, 2, 3]) run(value);
    await vi.advanceTimersByTimeAsync(1200);
    expect([begun, finished]).toEqual([[1, 3], [3]]);
  });

  test("lets a drag draw, in order, even when each result takes many of its steps", async () => {
    const { run, finished } = harness(300, { isPatient: true });
    for (let value = 0; value < 100; value++) {
      run(value);
      await vi.advanceTimersByTimeAsync(16);
    }
    expect(finished.length).toBeGreaterThanOrEqual(5);
    await vi.runAllTimersAsync();
    expect(finished).toEqual(finished.toSorted((a, b) => a - b));
    expect(finished.at(-1)).toBe(99);
  });

  test("asks before long work, and after a yes only for twice as much", () => {
    const { runner, run, begun } = harness(10);
    run(1, 30);
    run(2, 31);
    expect([begun, runner.state]).toEqual([[1], { is: "offered", seconds: 31 }]);
    runner.start();
    run(3, 62);
    run(4, 63);
    expect([begun, runner.state]).toEqual([[1, 2, 3], { is: "offered", seconds: 63 }]);
  });

  test("offers a cancelled task again", async () => {
    const { runner, run, finished } = harness(10);
    run(1, 5);
    runner.cancel();
    await vi.runAllTimersAsync();
    expect([finished, runner.state]).toEqual([[], { is: "offered", seconds: 5 }]);
    runner.start();
    await vi.runAllTimersAsync();
    expect(finished).toEqual([1]);
  });

  test("reports a failure, and can try the same task again", async () => {
    const [runner, error, done] = [new Runner(() => {}), new Error("crashed"), vi.fn()];
    runner.run({ work: vi.fn().mockRejectedValueOnce(error).mockResolvedValue(7), done });
    await vi.runAllTimersAsync();
    expect(runner.state).toEqual({ is: "failed", error });
    runner.start();
    await vi.runAllTimersAsync();
    expect(done.mock.calls).toEqual([[7]]);
  });

  test("tells the time left from the pace after a slow start", () => {
    const reports = [];
    const runner = new Runner(() => reports.push([runner.progress.fraction, runner.progress.secondsLeft]));
    const work = vi.fn(() => new Promise(() => {}));
    runner.run({ work });
    for (const [wait, fraction] of [
      [1000, 0.00001],
      [5000, 0.00002],
      [9000, 0.25],
      [100, 0.3],
      [3900, 0.5],
    ]) {
      vi.advanceTimersByTime(wait);
      work.mock.calls[0][0].progress(fraction);
    }
    expect(reports).toEqual([
      [null, null],
      [0.00001, null],
      [0.00002, null],
      [0.25, null],
      [0.5, 8],
    ]);
  });
});

test("quick changes of one kind are undone together, and a new change ends Redo", () => {
  const history = new History("");
  const after = (direction) => history.move(direction) ?? history.present;
  history.record("a", "typing", 10);
  history.record("ab", "typing", 20);
  history.record("abc", "typing", 5000);
  history.record("pre", undefined, 5001);
  history.record("post", undefined, 5002);
  expect([1, 2, 3, 4, 5].map(() => after("undo"))).toEqual(["pre", "abc", "ab", "", ""]);
  expect(after("redo")).toBe("ab");
  history.record("abd", "typing", 5003);
  expect([after("redo"), after("undo")]).toEqual(["abd", "ab"]);
});
