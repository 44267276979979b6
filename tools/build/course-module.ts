// Stands for the module in the course's script, which leaves the engines and the reader to the widget's.
import { type LinkProvider, READ_TEXT } from "../../web/widget/widget-bridge.ts";

export { NormlabError } from "../../bindings/js/errors.ts";

/** A page takes files only once the widget is there. */
export const readText: LinkProvider[typeof READ_TEXT] = (bytes, options) =>
  (customElements.get("norm-lab") as unknown as LinkProvider)[READ_TEXT](bytes, options);
