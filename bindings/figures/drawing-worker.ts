// Lit looks for the DOM as it is imported, so nothing that draws is imported before there is one.
import { parentPort, workerData } from "node:worker_threads";
import { Window } from "happy-dom";

const window = new Window();
Object.assign(globalThis, { window, document: window.document, XMLSerializer: window.XMLSerializer });
const { svgFiles } = await import("./svg-files.ts");
parentPort?.postMessage(svgFiles(workerData));
