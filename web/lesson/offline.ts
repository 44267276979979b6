import { scormPackage } from "../course/scorm/package.ts";
import type { NormLabConstructor } from "../widget/index.ts";
import { baseUrl } from "../widget/share/base-url.ts";
import { downloadsMayFail, saveFile } from "../widget/share/deliver.ts";
import { type HoldsWork, READERS_WORK } from "../widget/widget-bridge.ts";

/** The build wraps this script in a function of this name, since a page opened from disk cannot fetch its own files. */
declare function normlabLesson(): void;

/** Where links copied from the saved file should point, if this page has a public address. */
function publicFolder(): string | null {
  const script = document.querySelector<HTMLScriptElement>('script[src$="normlab-widget.js"]')?.src;
  return baseUrl(document.body) ?? (script?.startsWith("http") ? new URL(".", script).href : null);
}

/** `work` has the reader's own for each figure, or null. */
function asOneFile(source: string, widget: NormLabConstructor, work: readonly (string | null)[]): string {
  const page = new DOMParser().parseFromString(`<!doctype html>${source}`, "text/html");
  page.documentElement.removeAttribute("class");
  page.documentElement.removeAttribute("data-theme");
  for (const figure of page.querySelectorAll("norm-lab")) figure.removeAttribute("state");
  for (const old of page.querySelectorAll('script, meta[name^="normlab-"]')) old.remove();
  for (const [index, figure] of page.querySelectorAll("norm-lab").entries()) {
    const textContent = work[index];
    if (textContent)
      figure.prepend(Object.assign(page.createElement("script"), { type: "application/json", textContent }));
  }

  const content = publicFolder();
  if (content) page.head.append(Object.assign(page.createElement("meta"), { name: "normlab-base-url", content }));
  page.head.append(Object.assign(page.createElement("script"), { textContent: `(${normlabLesson})();` }));
  page.body.insertAdjacentHTML("beforeend", widget.inlineScript());
  return `<!doctype html>\n${page.documentElement.outerHTML}\n`;
}

/** Call it before anything changes the page: the files hold the page as it is now, and then the reader's figures. */
export function offerDownloads(): void {
  const source = document.documentElement.outerHTML;
  function offer(id: string, fileName: string, use: string, pack?: (page: string) => Blob): void {
    document.getElementById(id)?.addEventListener("click", async () => {
      const widget = (await customElements.whenDefined("norm-lab")) as unknown as NormLabConstructor;
      const work = Array.from(
        document.querySelectorAll("norm-lab"),
        (each) => (each as HoldsWork)[READERS_WORK]?.() ?? null,
      );
      const changed = work.filter(Boolean).length;
      // A package is for a class, which should meet the figures as the text describes them.
      saveFile(fileName, pack ? pack(asOneFile(source, widget, [])) : asOneFile(source, widget, work));
      const notes = [
        downloadsMayFail()
          ? `If nothing was saved, this frame forbids downloads. Open ${location.href} in a tab of its own.`
          : `Saved ${fileName}, ${use}.`,
        changed > 0 && `It ${pack ? "leaves out" : "holds"} your work on ${changed} figure${changed > 1 ? "s" : ""}.`,
        document.querySelector("norm-lab-predict :checked") && "Your predictions are left out.",
      ];
      (document.getElementById(`${id}-note`) as HTMLElement).textContent = notes.filter(Boolean).join(" ");
    });
  }
  offer("download", "normlab-lesson.html", "which works offline");
  offer("scorm", "normlab-lesson-scorm.zip", "to be uploaded as it is", (page) =>
    scormPackage("lesson", document.title, page),
  );
}
