// What the student is told must be what the platform's server has.
import { createHash } from "node:crypto";
import type { Frame } from "puppeteer-core";
import { beforeAll, expect, test } from "vitest";
import { unpackAnswers } from "../../web/course/format/saved-answers.ts";
import { click, saved } from "./course-support.ts";
import { useSite } from "./harness.ts";
import { moodleWith } from "./moodle.ts";

const site = useSite();
const PATIENT = { timeout: 60_000 };

const DRAFT = {
  name: "Week 1",
  items: [
    { text: "Read [the chapter](/chapter) first." },
    { number: "Two and two?", id: "a", answer: "2 + 2", tolerance: "0.1", points: "3" },
    { number: "Two halves?", id: "b", answer: "1", tolerance: "0.1" },
    { essay: "Why?", id: "c" },
  ],
};

let zip: Uint8Array;
beforeAll(async () => {
  const page = await site.open("builder.html");
  await page.evaluate((draft) => localStorage.setItem("normlab-draft-1", draft), JSON.stringify(DRAFT));
  await page.reload();
  zip = (await saved(page, "SCORM package")).bytes;
});

const says = (frame: Frame, selector = ".card > [role=status]") =>
  expect.poll(() => frame.evaluate((at) => document.querySelector(at)?.textContent.trim(), selector), PATIENT);
const boxes = (frame: Frame) =>
  expect.poll(() => frame.$$eval(".question [name]", (all) => all.map(({ value }) => value)), PATIENT);
const fill = async (frame: Frame, id: string, text: string) =>
  (await frame.waitForSelector(`[name=${id}]`)).evaluate((box, value) => {
    Object.assign(box, { value }).dispatchEvent(new Event("input"));
  }, text);
const answerOn = (record, id: string) => unpackAnswers(record["cmi.suspend_data"] ?? "").get(id)?.text;

test.each([
  ["503", true],
  ["drop", true],
  ["drop", false],
])(
  "after a %s (beacon: %s), “Handed in” waits until the server has the score and the answers",
  async (fault, hasBeacon) => {
    const moodle = await moodleWith(site, zip);
    moodle.fault = fault;
    const { frame } = await moodle.launch("ada", { hasBeacon });
    await fill(frame, "a", "4");
    for (const _ of ["first press", "second press"]) {
      const { failures } = moodle;
      await click(frame, "Hand in");
      await expect.poll(() => moodle.failures, PATIENT).toBeGreaterThan(failures);
      await says(frame).toMatch(/^Not handed in yet/);
    }
    expect(moodle.recordOf("ada")).toEqual({});

    moodle.fault = null;
    // A retry that the student did not ask for changes the card too.
    if (fault === "drop") await frame.evaluate(() => dispatchEvent(new Event("online")));
    else await click(frame, "Hand in");
    await says(frame).toBe("Handed in, with 3 of 4 points.");
    await says(frame, "#normlab-scorm-notice").toBeUndefined();
    const record = moodle.recordOf("ada");
    expect([...moodle.gradeOf("ada"), answerOn(record, "a")]).toEqual(["75", "completed", "4"]);
    expect(record).toMatchObject({
      "cmi.core.exit": "suspend",
      "cmi.core.score.max": "100",
      "cmi.interactions.0.id": "a",
      "cmi.interactions.0.type": "fill-in",
      "cmi.interactions.0.student_response": "4",
      "cmi.interactions.0.result": "correct",
    });
  },
);

test("a later launch shows the score and a changed answer, and a new attempt starts from the answers", async () => {
  const moodle = await moodleWith(site, zip);
  const first = await moodle.launch("ada");
  await fill(first.frame, "a", "4");
  await click(first.frame, "Hand in");
  await says(first.frame).toBe("Handed in, with 3 of 4 points.");
  await fill(first.frame, "b", "1");
  await says(first.frame).toMatch(/You have changed an answer since. Hand in again/);
  await first.leave();
  await expect.poll(() => answerOn(moodle.recordOf("ada"), "b"), PATIENT).toBe("1");

  const review = await moodle.launch("ada", { elsewhere: true });
  await boxes(review.frame).toEqual(["4", "1", ""]);
  await says(review.frame).toMatch(
    /^Handed in earlier, with 3 of 4.*score of 75%.*changed an answer.*Start a new attempt/,
  );
  await fill(review.frame, "c", "Because.");
  await click(review.frame, "Hand in");
  await says(review.frame).toMatch(/^Nothing was handed in.*review/);
  expect(moodle.gradeOf("ada")).toEqual(["75", "completed"]);
  await review.leave();

  const again = await moodle.launch("ada", { newAttempt: true });
  await boxes(again.frame).toEqual(["4", "1", "Because."]);
  await click(again.frame, "Hand in");
  await says(again.frame).toBe("Handed in, with 4 of 4 points.");
  expect(moodle.gradeOf("ada")).toEqual(["100", "completed"]);
});

test("an answer that is typed just before leaving is there at the next launch", async () => {
  const moodle = await moodleWith(site, zip);
  const first = await moodle.launch("ada", { hasBeacon: false });
  await (await first.frame.waitForSelector("[name=a]")).type("4");
  await first.leave();
  expect(answerOn(moodle.recordOf("ada"), "a")).toBe("4");

  const second = await moodle.launch("ada");
  moodle.fault = "drop";
  await fill(second.frame, "b", "1");
  await second.page.close();
  const third = await moodle.launch("ada");
  await boxes(third.frame).toEqual(["4", "1", ""]);
  moodle.fault = null;
  await third.leave();
  await expect.poll(() => answerOn(moodle.recordOf("ada"), "b"), PATIENT).toBe("1");
});

test("an essay that outgrows the platform's room keeps its last copy there, and all of it in the browser", async () => {
  const moodle = await moodleWith(site, zip);
  const noise = Array.from({ length: 150 }, (_, index) => createHash("sha256").update(`${index}`).digest("base64"));
  const [short, long] = [noise.slice(0, 40).join(" "), noise.join(" ")];
  const first = await moodle.launch("ada");
  for (const essay of [short, long]) await fill(first.frame, "c", essay);
  await fill(first.frame, "a", "4");
  await says(first.frame, ".pinned").toMatch(/no room to save c whole.*This browser keeps all of it/);
  await first.leave();
  await expect.poll(() => answerOn(moodle.recordOf("ada"), "a"), PATIENT).toBe("4");
  const second = await moodle.launch("ada");
  await boxes(second.frame).toEqual(["4", "", long]);
  await second.leave();
  await boxes((await moodle.launch("ada", { elsewhere: true })).frame).toEqual(["4", "", short]);
});

test("saved answers that cannot be read are left alone until the student says otherwise, and a link opens a tab", async () => {
  const moodle = await moodleWith(site, zip);
  await (await moodle.launch("ada")).leave();
  moodle.recordOf("ada")["cmi.suspend_data"] = "2:later";
  const { frame } = await moodle.launch("ada");
  await says(frame, ".pinned").toMatch(/need a later normlab. They are left as they are/);
  await fill(frame, "a", "4");
  await click(frame, "Hand in");
  await says(frame).toBe("Handed in, with 3 of 4 points.");
  expect(moodle.recordOf("ada")["cmi.suspend_data"]).toBe("2:later");
  await click(frame, "Save over them");
  await expect.poll(() => moodle.recordOf("ada")["cmi.suspend_data"], PATIENT).toMatch(/^1:/);
  expect(answerOn(moodle.recordOf("ada"), "a")).toBe("4");

  await frame.click(".prose a");
  const tab = await site.browser.waitForTarget((target) => target.url().endsWith("/chapter"));
  await (await tab.page()).close();
  await boxes(frame).toEqual(["4", "", ""]);
});
