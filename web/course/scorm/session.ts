import { type Api, findApi, succeeded } from "./api.ts";
import { Notice } from "./notice.ts";

export const SUSPEND_DATA_LENGTH = 4096;
const RESPONSE_LENGTH = 255;
/** A commit is a request to the platform's server, and often blocks the page: too much for every key press. */
const COMMIT_DELAY_MS = 1500;
const RETRY_MS = 10_000;

const NO_PLATFORM = "Nothing is recorded, since this page was not opened from a learning platform.";
const NOT_STARTED = "Nothing is recorded, since the learning platform refused this visit. Open the activity again.";
const REVIEW = "The learning platform opened this for review, so nothing is recorded.";
const NOT_SAVED = "The learning platform did not save your work. Check your connection, and keep this page open.";

interface Response {
  id: string;
  text: string;
  /** Null if it is not marked. */
  isRight: boolean | null;
}

/** HHHH:MM:SS */
function timespan(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

function oneShortLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > RESPONSE_LENGTH ? `${line.slice(0, RESPONSE_LENGTH - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

/** One visit to a packaged page. Where nothing can be recorded, it says why in `notice`, and reads as empty. */
export class Session {
  readonly notice = new Notice();
  readonly #api: Api | undefined;
  /** Why nothing is recorded, or "". */
  readonly refusal: string;
  /** Values that the platform has not yet taken. */
  readonly #unsent = new Map<string, string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const api = findApi();
    this.#api = api && succeeded(api.LMSInitialize("")) ? api : undefined;
    const isReview = /review|browse/.test(this.#get("cmi.core.lesson_mode"));
    this.refusal = !api ? NO_PLATFORM : !this.#api ? NOT_STARTED : isReview ? REVIEW : "";
    this.notice.problem = this.refusal;

    // A page that is kept for the Back button may go on, and a session cannot start twice.
    addEventListener("pagehide", ({ persisted }) => persisted || this.#finish());
    // Browsers forbid a blocking request while a page closes, and a phone closes one without a word.
    document.addEventListener("visibilitychange", () => document.hidden && this.#timer && this.#commit());
    // Without "suspend", the next visit may start with nothing.
    this.#set("cmi.core.exit", "suspend");
    if (!this.isComplete) this.#set("cmi.core.lesson_status", "incomplete");
  }

  get student(): string {
    return this.#get("cmi.core.student_id");
  }

  /** A platform that has a pass mark turns "completed" into "passed" or "failed". */
  get isComplete(): boolean {
    return /^(completed|passed|failed)$/.test(this.#get("cmi.core.lesson_status"));
  }

  get suspendData(): string {
    return this.#get("cmi.suspend_data");
  }

  set suspendData(text: string) {
    this.#set("cmi.suspend_data", text);
  }

  /** Records a score from 0 to 1, if there is one, and commits at once. Returns whether the platform has it. */
  report(share: number | null, isComplete: boolean): boolean {
    if (share !== null) {
      this.#set("cmi.core.score.raw", String(Number((100 * share).toFixed(2))));
      if (this.#get("cmi.core.score._children").includes("max")) {
        this.#set("cmi.core.score.min", "0");
        this.#set("cmi.core.score.max", "100");
      }
    }
    if (isComplete) this.#set("cmi.core.lesson_status", "completed");
    return this.#commit();
  }

  /** For the platform's reports. It need not support them, so a refusal is no problem. */
  addResponses(responses: readonly Response[]): void {
    if (this.refusal || !this.#get("cmi.interactions._children")) return;
    const first = Number(this.#get("cmi.interactions._count"));
    for (const [index, { id, text, isRight }] of responses.entries()) {
      const fields = {
        id,
        type: "fill-in",
        student_response: oneShortLine(text),
        result: isRight === null ? "neutral" : isRight ? "correct" : "wrong",
      };
      for (const [name, value] of Object.entries(fields))
        this.#api?.LMSSetValue(`cmi.interactions.${first + index}.${name}`, value);
    }
  }

  #get(name: string): string {
    return String(this.#api?.LMSGetValue(name) ?? "");
  }

  #send(name: string, value: string): void {
    if (succeeded(this.#api?.LMSSetValue(name, value))) this.#unsent.delete(name);
    else this.#unsent.set(name, value);
  }

  #set(name: string, value: string): void {
    if (this.refusal) return;
    this.#send(name, value);
    this.#timer ??= setTimeout(() => this.#commit(), COMMIT_DELAY_MS);
  }

  #commit(): boolean {
    if (this.refusal) return false;
    clearTimeout(this.#timer);
    for (const [name, value] of this.#unsent) this.#send(name, value);
    this.#send("cmi.core.session_time", timespan(performance.now()));
    const isSaved = succeeded(this.#api?.LMSCommit("")) && this.#unsent.size === 0;
    this.#timer = isSaved ? undefined : setTimeout(() => this.#commit(), RETRY_MS);
    this.notice.problem = isSaved ? "" : NOT_SAVED;
    return isSaved;
  }

  #finish(): void {
    this.#commit();
    this.#api?.LMSFinish("");
  }
}
