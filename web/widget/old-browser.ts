// Runs before the rest of the script, and so uses nothing that an old browser lacks.
import { EXACT_LINKS } from "./widget-bridge.ts";

const MESSAGE =
  "This browser is too old for this figure. It needs Chrome or Edge 120, Firefox 125, Safari 17 (iOS 17), or newer.";

/** The last to arrive, in each of those browsers, of the features that normlab needs. */
export const isTooOld = () => !URL.canParse || !Intl.Segmenter;

/** Defines a `<norm-lab>` that only says so, in the ways that the real one reports an error. */
export function defineRefusal(): void {
  const refuse = (): never => {
    throw new Error(MESSAGE);
  };
  class Refusal extends HTMLElement {
    static readonly inlineScript = refuse;
    static readonly [EXACT_LINKS] = refuse;
    readonly state = "error";
    readonly result = null;
    readonly settings = {};

    connectedCallback(): void {
      if (this.shadowRoot) return;
      const notice = this.attachShadow({ mode: "open" }).appendChild(document.createElement("p"));
      notice.textContent = MESSAGE;
      notice.setAttribute("role", "alert");
      notice.style.cssText =
        "margin: 0; padding: 16px; border: 1px solid; border-radius: 10px; font: 14px/1.5 sans-serif";
      this.setAttribute("state", this.state);
      const detail = { message: MESSAGE, code: "unsupported", error: new Error(MESSAGE) };
      setTimeout(() => this.dispatchEvent(new CustomEvent("normlab-error", { detail, bubbles: true })));
    }

    apply(): void {}
    reset(): void {}
    open = async () => refuse();
    settled = () => Promise.resolve(this.state);
  }
  customElements.define("norm-lab", Refusal);
}
