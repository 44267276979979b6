import { type Api, findPlatform, succeeded } from "./api.ts";
import { Notice } from "./notice.ts";
import { Outbox } from "./outbox.ts";

/** Each is one under the standard's limit, since the outbox may add a space. */
export const SUSPEND_DATA_LENGTH = 4095;
const RESPONSE_LENGTH = 254;
/** A commit is a request to the platform's server, and often blocks the page: too much for every key press. */
const COMMIT_DELAY_MS = 1500;
const RETRY_MS = 10_000;

const NO_PLATFORM = "Nothing is recorded, since this page was not opened from a learning platform.";
const NOT_STARTED = "Nothing is recorded, since the learning platform refused this visit. Open the activity again.";
const REVIEW =
  "The learning platform opened this for review, so nothing is recorded. For new work to count, leave, and open it with “Start a new attempt”. If that is not offered, ask your instructor.";
const NOT_SAVED = "The learning platform did not save your work. Check your connection, and keep this page open.";

const [SCORE, STATUS] = ["cmi.core.score.raw", "cmi.core.lesson_status"];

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
  /** Undefined with a `refusal`. */
  readonly #outbox: Outbox | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `changed` is called after each try at saving. */
  constructor(private readonly changed = () => {}) {
    const platform = findPlatform();
    this.#api = platform && succeeded(platform.api.LMSInitialize("")) ? platform.api : undefined;
    const isReview = /review|browse/.test(this.#get("cmi.core.lesson_mode"));
    this.refusal = !platform ? NO_PLATFORM : !this.#api ? NOT_STARTED : isReview ? REVIEW : "";
    this.#outbox = platform && !this.refusal ? new Outbox(platform) : undefined;
    this.notice.problem = this.refusal;

    // A page that is kept for the Back button may go on, and a session cannot start twice.
    addEventListener("pagehide", ({ persisted }) => persisted || this.#finish());
    // Browsers forbid a blocking request while a page closes, and a phone closes one without a word. A click on the
    // platform's own links takes the focus first.
    const hurry = () => this.#outbox?.isEmpty === false && this.#commit();
    for (const type of ["blur", "online"]) addEventListener(type, hurry);
    document.addEventListener("visibilitychange", hurry);
    // Without "suspend", the next visit may start with nothing.
    this.#set("cmi.core.exit", "suspend");
    if (!this.isComplete) this.#set(STATUS, "incomplete");
  }

  get student(): string {
    return this.#get("cmi.core.student_id");
  }

  /** A platform that has a pass mark turns "completed" into "passed" or "failed". */
  get isComplete(): boolean {
    return /^(completed|passed|failed)$/.test(this.#get(STATUS));
  }

  /** Out of 100, as it was last reported in this visit or an earlier one. */
  get score(): number | null {
    return this.#get(SCORE) === "" ? null : Number(Number(this.#get(SCORE)).toFixed(2));
  }

  /** False while the server has not confirmed the last `report`. */
  get isScoreSafe(): boolean {
    return this.#outbox?.peek(SCORE) === undefined && this.#outbox?.peek(STATUS) !== "completed";
  }

  /** Up to 254 characters, kept beside `suspendData`. */
  get bookmark(): string {
    return this.#get("cmi.core.lesson_location");
  }

  set bookmark(text: string) {
    this.#set("cmi.core.lesson_location", text);
  }

  get suspendData(): string {
    return this.#get("cmi.suspend_data");
  }

  set suspendData(text: string) {
    this.#set("cmi.suspend_data", text);
  }

  /** Records a score from 0 to 1, if there is one, and commits at once. */
  report(share: number | null, isComplete: boolean): void {
    if (share !== null) {
      this.#set(SCORE, String(Number((100 * share).toFixed(2))));
      if (this.#get("cmi.core.score._children").includes("max")) {
        this.#set("cmi.core.score.min", "0");
        this.#set("cmi.core.score.max", "100");
      }
    }
    if (isComplete) this.#set(STATUS, "completed");
    this.#commit();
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
        this.#outbox?.set(`cmi.interactions.${first + index}.${name}`, value, true);
    }
  }

  #get(name: string): string {
    return this.#outbox?.peek(name) ?? String(this.#api?.LMSGetValue(name) ?? "").trimEnd();
  }

  #set(name: string, value: string): void {
    if (!this.#outbox) return;
    this.#outbox.set(name, value);
    this.#timer ??= setTimeout(() => this.#commit(), COMMIT_DELAY_MS);
  }

  #commit(): void {
    if (!this.#outbox) return;
    clearTimeout(this.#timer);
    this.#api?.LMSSetValue("cmi.core.session_time", timespan(performance.now()));
    const isSaved = this.#outbox.send();
    // In a hidden tab no try can be confirmed, so the next waits until the student is back.
    this.#timer = isSaved || document.hidden ? undefined : setTimeout(() => this.#commit(), RETRY_MS);
    this.notice.problem = isSaved ? "" : NOT_SAVED;
    this.changed();
  }

  #finish(): void {
    this.#commit();
    this.#api?.LMSFinish("");
  }
}
