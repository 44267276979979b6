import { NormlabError } from "normlab";
import { listedBytes, shortName } from "./catalogue.ts";
import { download, type Quote, quote } from "./hub.ts";
import { Load } from "./load.ts";
import { forget, isCached, readCached, store } from "./model-cache.ts";
import { requireModel } from "./model-files.ts";
import { checksBeforeDownload } from "./open-model.ts";
import { fileUrl } from "./source.ts";

/** How much larger than the size on the button a download may turn out without asking again. */
const SIZE_MARGIN = 1.05;

/** A model from the Hub, or from the browser's cache of it. It makes no request until it is started. */
export class HubLoad extends Load {
  isCached = false;
  /** Why the download could not be cached. */
  cacheProblem: string | undefined;
  /** The offer on the button, which outlasts an interrupted download. */
  quote: Quote | undefined;
  /** Whether the files are a download that is still to be cached. */
  #isNew = false;

  async lookInCache(): Promise<void> {
    this.isCached = await isCached(this.source);
  }

  protected async obtain(signal: AbortSignal, agreedBytes: number): Promise<void> {
    const { source } = this;
    try {
      const atHand = this.files.length > 0 ? this.files : await readCached(source);
      const files = atHand ?? (await this.#fetch(agreedBytes, signal));
      if (!files || signal.aborted) return;
      this.files = files;
      this.#isNew ||= !atHand;
      await this.open(await requireModel(files), { name: shortName(source), url: fileUrl(source, "") }, signal);
      if (this.#isNew) void this.#store(files);
    } catch (error) {
      // What was refused is no use to a retry, unless it only lacked memory.
      const isRefused = error instanceof NormlabError && !(error.code === "limit" && this.files.length > 0);
      if (isRefused) await this.#discard();
      throw error;
    }
  }

  /** Stops at the quote unless the reader has already seen the size. */
  async #fetch(agreedBytes: number, signal: AbortSignal): Promise<File[] | undefined> {
    const checks = checksBeforeDownload(this.owner.tools);
    const offer = this.quote ?? this.#withListedSize(await quote(this.source, checks, signal));
    signal.throwIfAborted();
    this.quote = offer;
    if (offer.bytes > agreedBytes * SIZE_MARGIN) {
      this.advance({ step: "quoted", quote: offer }, signal);
      return undefined;
    }
    const onProgress = (loaded: number) => this.advance({ step: "downloading", quote: offer, loaded }, signal);
    onProgress(0);
    const files = await download(this.source, offer, checks, { signal, onProgress });
    this.quote = undefined;
    return files;
  }

  #withListedSize(offer: Quote): Quote {
    const bytes = listedBytes(this.source);
    return offer.isEstimate && bytes ? { ...offer, bytes, isEstimate: false } : offer;
  }

  async #store(files: readonly File[]): Promise<void> {
    this.#isNew = false;
    this.cacheProblem = await store(this.source, files);
    this.owner.cacheChanged();
  }

  async #discard(): Promise<void> {
    this.files = [];
    this.quote = undefined;
    this.isCached = false;
    await forget(this.source);
    this.owner.cacheChanged();
  }
}
