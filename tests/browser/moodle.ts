// A learning platform with the habits of Moodle's SCORM 1.2 player (mod/scorm: datamodels/scorm_12.js, request.js and
// scorm_check_mode in lib.php). Its record is on a server, which can be made to fail.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { unzipSync } from "fflate";
import type { Frame } from "puppeteer-core";
import { onTestFinished } from "vitest";
import type { Site } from "./harness.ts";

/** Runs in the platform's page. Versions before 2020 have no beacon. */
function player(address: string, stored: Record<string, string>, hasBeacon: boolean) {
  const FORMATS = {
    "cmi.suspend_data": /^[\s\S]{0,4096}$/,
    "cmi.core.lesson_location": /^[\s\S]{0,255}$/,
    "cmi.core.lesson_status": /^(passed|completed|failed|incomplete|browsed)$/,
    "cmi.core.exit": /^(time-out|suspend|logout|)$/,
    "cmi.core.session_time": /^\d{2,4}:\d\d:\d\d$/,
    "cmi.core.score.n": /^\d{0,3}(\.\d*)?$/,
    "cmi.interactions.n.id": /^[!-~]{0,255}$/,
    "cmi.interactions.n.type": /^(true-false|choice|fill-in|matching|performance|sequencing|likert|numeric)$/,
    "cmi.interactions.n.student_response": /^[\s\S]{0,255}$/,
    "cmi.interactions.n.result": /^(correct|wrong|unanticipated|neutral)$/,
  };
  const values = { "cmi.core.score._children": "raw,min,max", "cmi.interactions._children": "id,type", ...stored };
  const countedAsSent = { ...values };
  let isLeaving = false;
  for (const type of ["beforeunload", "pagehide"]) addEventListener(type, () => (isLeaving = true));
  addEventListener("visibilitychange", () => (isLeaving = document.hidden));

  function store(): string {
    const changed = Object.entries(values).filter(([name, value]) => countedAsSent[name] !== value);
    Object.assign(countedAsSent, values);
    const body = JSON.stringify(changed.filter(([name]) => name !== "cmi.core.session_time"));
    if (hasBeacon && isLeaving) return String(navigator.sendBeacon(address, body));
    const request = new XMLHttpRequest();
    request.open("POST", address, false);
    try {
      request.send(body);
    } catch (error) {
      if (hasBeacon) return String(navigator.sendBeacon(address, body));
      throw error;
    }
    return String(request.status === 200);
  }

  window.API = {
    LMSInitialize: () => "true",
    LMSCommit: store,
    LMSFinish: store,
    LMSGetValue: (name) =>
      name === "cmi.interactions._count"
        ? Object.keys(values).filter((each) => /^cmi\.interactions\.\d+\.id$/.test(each)).length
        : (values[name] ?? ""),
    LMSSetValue(name, value) {
      const isScore = name.includes(".score.");
      const fits = FORMATS[name.replace(/\.\d+\./, ".n.").replace(/(?<=score\.).*/, "n")]?.test(value);
      if (!fits || (isScore && value > 100)) return console.error(`The platform refuses ${name} = ${value}`) ?? "false";
      // So "75" and "75.0" are the same to it.
      values[name] = isScore ? Number(value) : value;
      return "true";
    },
  };
}

type Attempt = Record<string, string>;

export async function moodleWith(site: Site, zip: Uint8Array) {
  const attempts = new Map<string, Attempt>();
  const pages: string[] = [];
  const moodle = {
    /** While it is set, every save gets a 503, or has its connection dropped. */
    fault: null as null | "503" | "drop",
    /** The saves that a fault has met. */
    failures: 0,
    /** The student's last attempt, as the server has it. */
    recordOf: (student: string) => attempts.get(student) ?? {},
    gradeOf: (student: string) =>
      ["score.raw", "lesson_status"].map((name) => moodle.recordOf(student)[`cmi.core.${name}`]),
    launch,
  };

  const server = createServer(async (request, response) => {
    const [, route, name] = decodeURIComponent(request.url).split("/");
    const html = { "content-type": "text/html; charset=utf-8" };
    if (route === "package") return response.writeHead(200, html).end(unzipSync(zip)[name]);
    if (route === "player") return response.writeHead(200, html).end(pages[name]);
    if (route !== "save") return response.writeHead(200, html).end();
    const body = await text(request);
    if (moodle.fault) moodle.failures++;
    if (moodle.fault === "drop") return request.socket.destroy();
    if (moodle.fault === "503") return response.writeHead(503).end();
    for (const [element, value] of JSON.parse(body)) attempts.get(name)[element] = String(value);
    response.end("true\n0");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;

  /** With `elsewhere`, the student is at another computer, which has nothing stored. */
  async function launch(student: string, { newAttempt = false, hasBeacon = true, elsewhere = false } = {}) {
    const isComplete = () => moodle.recordOf(student)["cmi.core.lesson_status"] === "completed";
    if (!attempts.has(student) || (newAttempt && isComplete())) attempts.set(student, {});
    const given = { "cmi.core.student_id": student, "cmi.core.lesson_mode": isComplete() ? "review" : "normal" };
    const settings = [`/save/${encodeURIComponent(student)}`, { ...moodle.recordOf(student), ...given }, hasBeacon];
    pages.push(`<!doctype html><html lang="en"><title>Platform</title><body style="margin: 0">
      <script>${elsewhere ? "localStorage.clear();" : ""} (${player})(...${JSON.stringify(settings)})</script>
      <a href="/course">Exit activity</a>
      <iframe title="Activity" src="/package/index.html" style="display: block; border: 0; width: 100%; height: 95vh"></iframe>`);
    const page = await site.open(`${origin}/player/${pages.length - 1}`, {
      allow: [/Failed to load resource|XMLHttpRequest/],
    });
    const frame: Frame = await page.waitForFrame((each) => each.url().endsWith("/package/index.html"));
    const leave = () => Promise.all([page.waitForNavigation(), page.click("a")]);
    return { page, frame, leave };
  }
  return moodle;
}
