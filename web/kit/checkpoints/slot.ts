import { HubLoad } from "./hub-load.ts";
import { FilesLoad, type Load, type Owner } from "./load.ts";
import { isTokenizerFile, tokenizerAmong } from "./model-files.ts";
import { isOnHub, isSameSource, MAIN, OWN_FILES, type Source } from "./source.ts";

const OWN: Source = { hub: "", id: OWN_FILES, revision: MAIN };

export interface SlotOwner extends Omit<Owner, "loaded"> {
  /** The slot has turned to the reader's files, and the settings must say so. */
  chose(source: Source): void;
}

/** One side of the comparison. A model that it holds gives way only to one that has loaded. */
export class Slot {
  /** The model that the settings name. */
  chosen: Load;
  /** Those that were loaded, or on their way, when another was chosen. */
  setAside: Load[] = [];
  /** Files that were picked while a model was held. */
  candidate: FilesLoad | undefined;
  #picks: Promise<void> = Promise.resolve();
  readonly #listener: Owner;

  constructor(private readonly owner: SlotOwner) {
    this.#listener = { ...owner, changed: () => this.#changed(), loaded: (load) => this.#loaded(load) };
    this.chosen = this.#create(OWN);
  }

  get loads(): Load[] {
    return [this.chosen, ...this.setAside, ...(this.candidate ? [this.candidate] : [])];
  }

  choose(source: Source): void {
    const { chosen } = this;
    if (isSameSource(source, chosen.source)) return;
    this.chosen = this.setAside.find((load) => isSameSource(source, load.source)) ?? this.#create(source);
    this.setAside = [...this.setAside.filter((load) => load !== this.chosen), ...(chosen.isHeld ? [chosen] : [])];
  }

  /** Picks are taken in the order they were made in, though sorting one out takes a moment. */
  addFiles(added: readonly File[]): void {
    this.#picks = this.#picks.then(() => this.#take(added));
  }

  discard(load: Load): void {
    this.setAside = this.setAside.filter((other) => other !== load);
    if (load === this.candidate) this.candidate = undefined;
    load.unload();
  }

  async #take(added: readonly File[]): Promise<void> {
    const isForChosen = !this.candidate && this.chosen.isHeld && added.every(isTokenizerFile);
    if (isForChosen) return this.chosen.replaceTokenizer(added);
    // A tokenizer that was doubted may have been the first file of this model.
    const doubted = await this.chosen.takeDoubted();
    const files = tokenizerAmong(added).tokenizer ? added : [...doubted, ...added];
    if (!this.chosen.isHeld) {
      this.choose(OWN);
      this.owner.chose(OWN);
    }
    if (this.chosen.isHeld) this.candidate ??= new FilesLoad(OWN, this.#listener);
    await (this.candidate ?? (this.chosen as FilesLoad)).add(files);
  }

  #create(source: Source): Load {
    return new (isOnHub(source.id) ? HubLoad : FilesLoad)(source, this.#listener);
  }

  #changed(): void {
    const { chosen, candidate } = this;
    if (candidate && chosen.source.id === OWN_FILES && !chosen.isHeld)
      [this.chosen, this.candidate] = [candidate, undefined];
    this.owner.changed();
  }

  #loaded(load: Load): void {
    if (load === this.candidate) {
      this.setAside.push(this.chosen);
      [this.chosen, this.candidate] = [load, undefined];
      this.owner.chose(OWN);
    }
    if (load === this.chosen) for (const other of this.setAside) this.discard(other);
    this.owner.changed();
  }
}
