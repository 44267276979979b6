// Gets values to a platform's server, and knows whether they have arrived. Two habits of Moodle's player make that hard:
// - It sends only what has changed since its last try, even if that try failed, and then reports success.
// - When its request throws or its tab is hidden, it sends a beacon, whose fate nobody learns, and reports success.
import { type Platform, succeeded } from "./api.ts";

/** A value that differs from `value`, and does no harm if it is the last to arrive. */
function nearly(name: string, value: string): string {
  if (name.includes(".score.")) return (Number(value) + (Number(value) > 50 ? -0.001 : 0.001)).toFixed(3);
  if (name.endsWith(".lesson_status")) return "incomplete";
  if (name.endsWith(".exit")) return "";
  if (name.endsWith(".type")) return "performance";
  if (name.endsWith(".result")) return "unanticipated";
  return name.endsWith(".id") ? `${value}_` : `${value} `;
}

export class Outbox {
  /** The values that the server has not confirmed. */
  readonly #unconfirmed = new Map<string, string>();
  /** The names among them that the player may count as sent. */
  readonly #tried = new Set<string>();

  constructor(private readonly platform: Platform) {}

  get isEmpty(): boolean {
    return this.#unconfirmed.size === 0;
  }

  /** A value on its way. The player's own copy is no guide, since it may have refused the value. */
  peek(name: string): string | undefined {
    return this.#unconfirmed.get(name);
  }

  /** An `optional` value is dropped if the platform has no such element. */
  set(name: string, value: string, optional = false): void {
    if (this.#give(name, value) || !optional) this.#unconfirmed.set(name, value);
  }

  /** Returns whether the server has confirmed every value. */
  send(): boolean {
    if (this.#tried.size > 0) {
      for (const name of this.#tried) this.#give(name, nearly(name, this.#unconfirmed.get(name) ?? ""));
      this.#commit();
    }
    const taken = [...this.#unconfirmed].filter(([name, value]) => this.#give(name, value)).map(([name]) => name);
    for (const name of taken) this.#tried.add(name);
    if (this.#commit()) {
      for (const name of taken) this.#unconfirmed.delete(name);
      this.#tried.clear();
    }
    return this.isEmpty;
  }

  #give(name: string, value: string): boolean {
    return succeeded(this.platform.api.LMSSetValue(name, value));
  }

  #commit(): boolean {
    const { api, holder } = this.platform;
    const { navigator } = holder;
    const { sendBeacon } = navigator;
    let wasBeacon = false;
    navigator.sendBeacon = (...request) => {
      wasBeacon = true;
      return sendBeacon.apply(navigator, request);
    };
    try {
      return succeeded(api.LMSCommit("")) && !wasBeacon && navigator.onLine;
    } catch {
      // Older players let their request's error through.
      return false;
    } finally {
      navigator.sendBeacon = sendBeacon;
    }
  }
}
