import { html, nothing } from "lit";
import { formatBytes, formatCount } from "../charts/index.ts";
import { field, select, textBox, type ViewHost } from "../index.ts";
import { CATALOGUE, listed, shortName, trainingSteps } from "./catalogue.ts";
import {
  type ModelKey,
  REVISION_KEYS,
  type SourceOptions,
  type SourceSettings,
  settingsFor,
  sourceOf,
} from "./options.ts";
import { isOnHub, MAIN, OWN_FILES, readModelName, type Source } from "./source.ts";

const ANOTHER = "";
const HUB_MODELS = [
  ...CATALOGUE.map(({ id, name, bytes }) => [id, `${name} (${formatBytes(bytes)})`]),
  [ANOTHER, "Another Hub model"],
];

/** The controls of a card that say which model it stands for. */
export class Chooser {
  /** The model that was chosen when the reader turned to typing. A choice from elsewhere ends that. */
  #typedAt: string | undefined;

  constructor(
    private readonly key: ModelKey,
    private readonly host: ViewHost<SourceSettings, unknown>,
    private readonly options: SourceOptions,
  ) {}

  get #source(): Source {
    return sourceOf(this.host.settings, this.key);
  }

  get #boxes(): string[] {
    return [`${this.key}-id`, REVISION_KEYS[this.key]];
  }

  #inUse(box: string): string {
    const { id, revision } = this.#source;
    return box === REVISION_KEYS[this.key] ? revision : isOnHub(id) ? id : "";
  }

  get isTyped(): boolean {
    const { id } = this.#source;
    return (
      this.#typedAt === id ||
      this.#boxes.some((box) => this.host.drafts.get(box, this.#inUse(box))) ||
      (isOnHub(id) && !listed(id))
    );
  }

  /** The settings then name another model than the one that the reader has asked for. */
  get hasRefusedText(): boolean {
    return this.#boxes.some((id) => this.host.drafts.get(id, this.#inUse(id))?.problem);
  }

  render() {
    const { key, host, options } = this;
    const source = this.#source;
    if (this.#typedAt !== source.id) this.#typedAt = undefined;
    const revision = host.offers(REVISION_KEYS[key]) && isOnHub(source.id) ? this.#revision(source) : nothing;
    if (!host.offers(key)) return html`<strong>${shortName(source)}</strong>${revision}`;
    const list = select(key, [...HUB_MODELS, ...options[key].others], this.isTyped ? ANOTHER : source.id, (id) =>
      this.#pick(id),
    );
    const box = {
      id: `${key}-id`,
      label: "Hub id, or the address of its page",
      enter: this.#enterId,
      drafts: host.drafts,
    };
    return html`<div class="field">${field({ id: key, label: options[key].label }, list)}</div>
      ${this.isTyped ? html`<div class="field">${textBox(box, this.#inUse(box.id))}</div>` : nothing}
      ${revision}`;
  }

  #revision({ id, revision }: Source) {
    const control = REVISION_KEYS[this.key];
    const steps = trainingSteps(id).map((step) => [`step${step}`, `Step ${formatCount(step)}`]);
    const choices = [[MAIN, "The end of training"], ...steps];
    if (steps.length > 0 && !this.isTyped && choices.some(([name]) => name === revision)) {
      const list = select(control, choices, revision, (name) => this.#change({ revision: name }));
      return html`<div class="field">${field({ id: control, label: "Training checkpoint" }, list)}</div>`;
    }
    const box = { id: control, label: "Branch, tag or commit", enter: this.#enterRevision, drafts: this.host.drafts };
    return this.isTyped || revision !== MAIN ? html`<div class="field">${textBox(box, revision)}</div>` : nothing;
  }

  #pick(id: string): void {
    for (const box of this.#boxes) this.host.drafts.set(box, undefined);
    this.#typedAt = id === ANOTHER ? this.#source.id : undefined;
    this.#change(id === ANOTHER ? {} : { id, revision: MAIN });
  }

  readonly #enterId = (text: string) => {
    const { id = OWN_FILES, revision = MAIN } = readModelName(this.options[this.key].parse(text, "The model")) ?? {};
    this.#typedAt = isOnHub(id) ? id : undefined;
    this.#change({ id, revision });
  };

  readonly #enterRevision = (text: string) =>
    this.#change({ revision: this.options[REVISION_KEYS[this.key]].parse(text, "The revision") });

  #change(choice: Partial<Source>): void {
    this.host.change(settingsFor({ ...this.#source, ...choice }, this.key));
    this.host.refresh();
  }
}
