import { readFileSync } from "node:fs";
import type { Browser } from "puppeteer-core";
import { KEEP_NAMES } from "./in-page.ts";

/**
 * A page with a file picker and the built module in a worker, where the widget runs it too. `run` calls a function in
 * that worker, with `{ normlab, lab, file }` and one argument.
 */
export async function moduleInWorker(browser: Browser, origin: string, filePath?: string) {
  const page = await browser.newPage();
  await page.goto(`${origin}/licences.txt`);
  await page.setContent('<input type="file">');
  if (filePath) await (await page.$("input")).uploadFile(filePath);
  const source = readFileSync(new URL("../../../dist/module/index.js", import.meta.url), "utf8");
  const serve = `${KEEP_NAMES};
    async function answer({ url, file, task, argument }) {
      const normlab = await import(url);
      self.lab ??= await normlab.load();
      return eval("(" + task + ")")({ normlab, lab, file }, argument);
    }
    onmessage = ({ data }) => answer(data).then((result) => postMessage({ result }), (error) => postMessage({ error }));`;
  await page.evaluate(
    (...texts) => {
      const [url, script] = texts.map((text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
      Object.assign(window, { url, worker: new Worker(script, { type: "module" }) });
    },
    source,
    serve,
  );
  return (task: (given, argument) => Promise<unknown>, argument?: unknown) =>
    page.evaluate(
      (message) =>
        new Promise((resolve, reject) => {
          window.worker.onmessage = ({ data }) => (data.error ? reject(data.error) : resolve(data.result));
          window.worker.postMessage({ ...message, url: window.url, file: document.querySelector("input").files[0] });
        }),
      { task: String(task), argument },
    );
}
