import { scormPackage } from "../../course/scorm/package.ts";
import { sentences } from "../../kit/charts/index.ts";
import type { Downloads } from "../../kit/index.ts";
import type { Values } from "../settings/settings.ts";
import { type EmbedChoice, embedForm } from "../ui/embed-form.ts";
import type { Sheet } from "../ui/sheet.ts";
import { slideForm } from "../ui/slide-form.ts";
import { isLocal } from "./base-url.ts";
import { compose } from "./composition.ts";
import type { ComputedFigure } from "./computed-figure.ts";
import { copyText } from "./deliver.ts";
import { pictureUrl, pngFile, svgPicture } from "./image.ts";
import { type Contents, jsonFile } from "./saved.ts";
import { chartsThatFit, composeSlide, labelPoints, withCharts } from "./slide.ts";
import { elementSnippet, iframeSnippet, linkTo, standalonePage } from "./snippets.ts";
import { contentsOf, fileCaveat, linkContents, type Subject } from "./subject.ts";
import { csvFile, javaScriptCall, resultText } from "./texts.ts";

const DOCUMENT_WIDTH = 880;
const SLIDE_PIXELS = 1920;
/** A figure with more charts than this asks which of them go on a slide. */
const CHARTS_PER_SLIDE = 2;

const NO_ADDRESS =
  "This figure was not loaded from a public address, so a link to it would be dead. Share it as a file, or host the " +
  "site and give its address in base-url.";
const TOO_LONG = "Your own text or matrix is too long to travel in a link. The file holds it, and works offline.";
const NOT_RUN = "The figure grows when it runs. If your platform does not resize frames, run it before you copy this.";
const LOCAL = "This address works on this computer only. To share the figure, download it or set base-url.";

export interface MenuGroup {
  label: string;
  /** An item with no action is disabled. */
  items: { label: string; action: (() => unknown) | null }[];
}

export interface Outlets extends Downloads {
  show(sheet: Sheet): void;
  announce(message: string): void;
}

/** The height of the figure as a student would first see it, without what its author has opened. */
function embeddedHeight(root: HTMLElement): number {
  root.classList.add("as-embedded");
  const height = root.offsetHeight + 40;
  root.classList.remove("as-embedded");
  return height;
}

export function sharingMenu(outlets: Outlets, subject: Subject): MenuGroup[] {
  const { schema, settings, computed, base, themed } = subject;
  const name = `normlab-${schema.name}`;
  function saveContents(suffix: string, values: Values, write: (contents: Contents) => string | Blob) {
    const contents = contentsOf(subject, values);
    return outlets.download(name + suffix, write(contents), fileCaveat(subject, contents));
  }
  const savePage = (values = settings) => saveContents(".html", values, (contents) => standalonePage(base, contents));
  const savePackage = () =>
    saveContents("-scorm.zip", settings, (contents) =>
      scormPackage("figure", schema.view.title, standalonePage(base, contents)),
    );
  const noLink = (values: Values) => ({
    note: base ? TOO_LONG : NO_ADDRESS,
    offer: { label: "Download this figure as one HTML file", action: () => savePage(values) },
  });

  async function copy(title: string, text: string, done: string, caveats = ""): Promise<void> {
    if (await copyText(text, themed)) outlets.announce(caveats ? `${done}. ${caveats}` : done);
    else
      outlets.show({
        title,
        text,
        note: sentences("This page does not allow the clipboard, so copy the text from here.", caveats),
      });
  }

  async function copyLink(): Promise<void> {
    const { values, caveat } = linkContents(subject);
    const link = base && linkTo(base, schema, values);
    if (!link) outlets.show({ title: "Link", ...noLink(settings) });
    else await copy("Link", link, "Link copied", sentences(isLocal(link) && "It works on this computer only.", caveat));
  }

  function embed(choice: EmbedChoice, height: number): void {
    const { values, caveat } = linkContents(subject, choice.values);
    const link = base && linkTo(base, schema, values);
    const sheet = { title: "Embed code", form: embedForm(schema, choice, (next) => embed(next, height)) };
    const place = base ? isLocal(base) && LOCAL : "Put normlab-widget.js in the same folder as your page.";
    const note = sentences(place, caveat);
    if (choice.form === "element") outlets.show({ ...sheet, note, text: elementSnippet(base ?? "", schema, values) });
    else if (link) {
      const notes = sentences(note, !computed && NOT_RUN);
      outlets.show({ ...sheet, note: notes, text: iframeSnippet(link, schema.view.title, height) });
    } else outlets.show({ ...sheet, ...noLink(choice.values) });
  }

  function slide(taken: ComputedFigure, chosen?: number[]): unknown {
    const { panels } = taken.figure;
    const asks = panels.length > CHARTS_PER_SLIDE;
    const charts = chosen ?? (asks ? chartsThatFit(taken) : [...panels.keys()]);
    const composition = composeSlide(withCharts(taken, charts));
    const picture = svgPicture(taken, composition, themed);
    const action = async () => outlets.download(`${name}-slide.png`, await pngFile(picture, SLIDE_PIXELS));
    if (!asks) return action();
    return outlets.show({
      title: "PNG for slides",
      form: slideForm(panels, charts, (next) => slide(taken, next)),
      note: `The labels come out at ${labelPoints(composition)} points. A projector needs 12 or more: fewer charts give larger labels.`,
      image: pictureUrl(picture),
      offer: { label: "Download the slide", action },
    });
  }

  const documentPicture = (taken: ComputedFigure) => svgPicture(taken, compose(taken, DOCUMENT_WIDTH), themed);
  const withResult = (action: (computed: ComputedFigure) => unknown) => (computed ? () => action(computed) : null);
  const save = (suffix: string, make: (computed: ComputedFigure) => string | Promise<Blob>) =>
    withResult(async (taken) => outlets.download(name + suffix, await make(taken)));
  const copyResult = (taken: ComputedFigure) =>
    copy("My result", resultText(taken, base && linkTo(base, schema, taken.settings)), "Result copied");
  const showCall = (taken: ComputedFigure) =>
    outlets.show({ title: "JavaScript call", text: javaScriptCall(taken), fileName: `${name}.mjs` });

  return [
    {
      label: "Share",
      items: [
        { label: "Copy link", action: copyLink },
        { label: "Copy my result", action: withResult(copyResult) },
        {
          label: "Copy embed code",
          action: () => embed({ form: "iframe", values: settings }, embeddedHeight(themed)),
        },
        { label: "JavaScript call", action: withResult(showCall) },
      ],
    },
    {
      label: "Download",
      items: [
        { label: "SVG", action: save(".svg", (taken) => documentPicture(taken).source) },
        { label: "PNG", action: save(".png", (taken) => pngFile(documentPicture(taken), 2 * DOCUMENT_WIDTH)) },
        { label: "PNG for slides (16:9)", action: withResult(slide) },
        { label: "CSV", action: save(".csv", csvFile) },
        { label: "JSON", action: withResult((taken) => saveContents(".json", taken.settings, jsonFile)) },
        { label: "One HTML file (offline)", action: () => savePage() },
        { label: "SCORM package", action: savePackage },
      ],
    },
  ];
}
