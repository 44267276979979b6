import { html, nothing } from "lit";
import { formatDuration } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import { Runner } from "../../kit/runner.ts";
import type { ExactLinks } from "../../widget/links.ts";
import { type Assignment, type Closed, figuresOf, isClosed } from "../format/assignment.ts";
import { remembering } from "../marking/key.ts";
import { alert } from "../pages/page.ts";
import { progressBar } from "../pages/parts.ts";
import {
  type Finding,
  findingFor,
  SAMPLE_SIZE,
  type SampleStudent,
  sampleOf,
  secondsFor,
  workSample,
} from "./sample.ts";

/** The author is taken to have stopped typing after this long. */
const PAUSE_MS = 400;

/** Works the draft as a sample of students, whenever its answers may have changed. */
export class SampleCheck {
  #students: SampleStudent[] | null = null;
  /** By the question as JSON, since every key press draws them all again. */
  readonly #findings = new Map<string, Finding>();
  #subject = "";
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #links: ExactLinks;
  readonly #runner: Runner;

  constructor(links: ExactLinks, changed: () => void) {
    this.#links = remembering(links, 64);
    this.#runner = new Runner(changed);
  }

  /** Takes the draft while it is sound, and otherwise null. Prose and tolerances change nothing. */
  follow(assignment: Assignment | null): void {
    const answers = assignment?.items
      .filter(isClosed)
      .map((item) => [item.id, item.answer, "options" in item && item.options.length]);
    const subject = JSON.stringify(assignment && [assignment.name, assignment.vary, figuresOf(assignment), answers]);
    if (subject === this.#subject) return;
    [this.#subject, this.#students] = [subject, null];
    this.#findings.clear();
    this.#runner.clear();
    clearTimeout(this.#timer);
    if (assignment) this.#timer = setTimeout(() => this.#run(assignment), PAUSE_MS);
  }

  /** Null until the sample has been worked. */
  findingFor(question: Closed): Finding | null {
    if (!this.#students) return null;
    const finding = this.#findings.get(JSON.stringify(question)) ?? findingFor(question, this.#students);
    this.#findings.set(JSON.stringify(question), finding);
    return finding;
  }

  #run(assignment: Assignment): void {
    const links = this.#links;
    try {
      const sample = sampleOf(assignment);
      this.#runner.run({
        seconds: secondsFor(links, assignment, sample) / links.cores,
        work: ({ signal, progress }) =>
          workSample(links, assignment, { signal, onProgress: (done, all) => progress(done / all) }),
        done: (students) => {
          this.#students = students;
        },
      });
    } catch (error) {
      this.#runner.run({ work: () => Promise.reject(error) });
    }
  }

  render() {
    const runner = this.#runner;
    const { state } = runner;
    if (state.is === "idle") return nothing;
    if (state.is === "failed") return alert(`Some students would get an error. ${asError(state.error).message}`);
    if (state.is === "running")
      return progressBar("Sample students:", Math.round((state.fraction ?? 0) * SAMPLE_SIZE), SAMPLE_SIZE, () =>
        runner.cancel(),
      );
    return html`<p><button type="button" @click=${() => runner.start()}>
      Try it on sample students (about ${formatDuration(state.seconds)})</button></p>`;
  }
}
