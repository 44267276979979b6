// What more than one page shows.

import { html } from "lit";
import { guard } from "lit/directives/guard.js";
import { unsafeHTML } from "lit/directives/unsafe-html.js";
import MarkdownIt from "markdown-it";
import type { LinkedFigure } from "../../widget/links.ts";
import { READY } from "../exercises/index.ts";
import type { Assignment } from "../format/assignment.ts";

/** Raw HTML stays text, and there are no images, which would be fetched from elsewhere. */
const markdown = new MarkdownIt({ html: false }).disable("image");
// Followed in place, a link would end a visit from a learning platform.
markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  tokens[index]?.attrSet("target", "_blank");
  return renderer.renderToken(tokens, index, options);
};

export const prose = (text: string) => html`<div class="prose">${unsafeHTML(markdown.render(text))}</div>`;
export const phrase = (text: string) => unsafeHTML(markdown.renderInline(text));

export const typedIn = ({ target }: Event) => (target as HTMLInputElement).value;

/** The element is made again only for other settings, so a race goes on while the page changes around it. */
export function liveFigure({ view, settings }: LinkedFigure, extra: Record<string, string> = {}) {
  const attributes = Object.entries({ view, ...settings, ...extra });
  const create = () => {
    const element = document.createElement("norm-lab");
    for (const [name, text] of attributes) element.setAttribute(name, text);
    return element;
  };
  return html`<figure>${guard([JSON.stringify(attributes)], create)}</figure>`;
}

export function fileButton(label: string, take: (files: File[]) => void, takes: "file" | "files" | "folder" = "file") {
  const change = ({ target }: Event) => {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    // Or the same file could not be chosen again once it has been mended.
    input.value = "";
    if (files.length > 0) take(files);
  };
  return html`<label class="button">${label}<input type="file" ?multiple=${takes === "files"}
    ?webkitdirectory=${takes === "folder"} @change=${change} /></label>`;
}

export function readyMenu(label: string, take: (assignment: Assignment) => void) {
  return menu(label, new Map([...READY].map(([key, { name }]) => [key, name])), (key) =>
    take(READY.get(key) as Assignment),
  );
}

/** A list that acts on a choice, and then shows its `label` again. */
export function menu(label: string, choices: ReadonlyMap<string, string>, take: (key: string) => void) {
  const change = ({ target }: Event) => {
    const select = target as HTMLSelectElement;
    const { value } = select;
    select.value = "";
    take(value);
  };
  return html`<select aria-label=${label} @change=${change}>
    <option value="">${label}</option>
    ${[...choices].map(([key, text]) => html`<option value=${key}>${text}</option>`)}
  </select>`;
}

/** `name` as it may stand in a file's name on any system. */
export function fileStem(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["assignment"];
  return [...words.join("-")].slice(0, 60).join("");
}

export function progressBar(label: string, done: number, total: number, cancel: () => void) {
  return html`<div class="row progress">
    <label>${label} ${done} of ${total} <progress value=${done} max=${total}></progress></label>
    <button type="button" @click=${cancel}>Cancel</button>
  </div>`;
}

export function table(label: string, columns: readonly string[], rows: unknown) {
  return html`<div class="scroller" role="group" tabindex="0" aria-label=${label}><table>
    <thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
    <tbody>${rows}</tbody>
  </table></div>`;
}

/** Takes files that are dropped anywhere on the page, which the browser would otherwise leave the page to show. */
export function onDrop(take: (transfer: DataTransfer) => void): void {
  const handle = (event: DragEvent) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") take(event.dataTransfer);
  };
  addEventListener("dragover", handle);
  addEventListener("drop", handle);
}
