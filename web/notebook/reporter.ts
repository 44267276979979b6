import type { NormLabElement } from "../widget/index.ts";
import { HAND_OVER, type Handover } from "../widget/widget-bridge.ts";

/** Jupyter's server drops the connection at a message of 10 MB. */
const PART_BYTES = 2 ** 20;

const CANNOT_HAND_OVER = "this page has another release of normlab, or the browser is too old; reload the page";

/** JSON has no NaN or infinity. */
function keepNumbers(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

export const reportText = (handover: Partial<Handover> | null) => JSON.stringify(handover, keepNumbers);

export function handoverOf(element: NormLabElement & { [HAND_OVER]?(): Handover }): Partial<Handover> {
  return element[HAND_OVER]?.() ?? { settings: {}, error: CANNOT_HAND_OVER };
}

/** Tells Python how a figure stands. bindings/python/normlab/_widget.py is the other end. */
export class Reporter {
  /** Two tabs may show one kernel's figure. */
  readonly #sender = Math.random();
  #reports = 0;
  #wait = 0;
  #reported: unknown[] = [];

  constructor(private readonly send: (content: object, buffers: ArrayBuffer[]) => void) {}

  /**
   * Python asks each second of a wait, and may have missed what came before it. A slow browser would fall ever further
   * behind if it repeated a large report each time, so after the first it only shows that it is there.
   */
  answer(element: NormLabElement, revision: number, wait: number): void {
    if (wait !== this.#wait) this.#reported = [];
    this.#wait = wait;
    this.send({}, []);
    this.report(element, revision);
  }

  /** Keeps quiet about what Python has been told. */
  report(element: NormLabElement, revision: number): void {
    const busy = element.state === "loading" || element.state === "running";
    const now = busy ? [revision] : [revision, element.state, element.result, ...Object.values(element.settings)];
    const isKnown = now.length === this.#reported.length && now.every((part, at) => part === this.#reported[at]);
    if (isKnown) return;
    this.#reported = now;
    const handover = busy ? null : handoverOf(element);
    // Work that the figure asks about is still to come, since Python's next question is the answer.
    const bytes = new TextEncoder().encode(reportText(handover?.proceed ? null : handover));
    const parts = Math.ceil(bytes.length / PART_BYTES);
    const heading = { sender: this.#sender, report: ++this.#reports, revision, parts };
    for (let part = 0; part < parts; part++)
      this.send({ ...heading, part }, [bytes.slice(part * PART_BYTES, (part + 1) * PART_BYTES).buffer]);
  }
}
