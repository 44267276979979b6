// Cache Storage is missing on plain http, throws in a sandbox and may be full. A model then loads without it.
import { fileUrl, type Source } from "./source.ts";

const CACHE_NAME = "normlab-models-v1";
/** Lists a model's files. It is written last, so that a model is in the cache whole or not at all. */
const MANIFEST = "normlab-manifest.json";

interface Manifest {
  names: string[];
  bytes: number;
}

async function orElse<T>(fallback: T, use: () => Promise<T>): Promise<T> {
  try {
    return await use();
  } catch {
    return fallback;
  }
}

function match(url: string): Promise<Response | undefined> {
  return caches.match(url, { cacheName: CACHE_NAME });
}

function readManifest(url: string): Promise<Manifest | undefined> {
  return orElse(undefined, async () => (await match(url))?.json());
}

export async function isCached(model: Source): Promise<boolean> {
  return (await readManifest(fileUrl(model, MANIFEST))) !== undefined;
}

export function readCached(model: Source): Promise<File[] | undefined> {
  return orElse(undefined, async () => {
    const files: File[] = [];
    for (const name of (await readManifest(fileUrl(model, MANIFEST)))?.names ?? []) {
      const response = await match(fileUrl(model, name));
      if (!response) return undefined;
      files.push(new File([await response.blob()], name));
    }
    return files.length > 0 ? files : undefined;
  });
}

export function forget(model: Source): Promise<void> {
  return orElse(undefined, async () => {
    const cache = await caches.open(CACHE_NAME);
    const folder = fileUrl(model, "");
    for (const key of await cache.keys()) if (key.url.startsWith(folder)) await cache.delete(key);
  });
}

/** Returns why the model could not be kept, if it could not. */
export async function store(model: Source, files: readonly File[]): Promise<string | undefined> {
  const manifest: Manifest = {
    names: files.map(({ name }) => name),
    bytes: files.reduce((sum, { size }) => sum + size, 0),
  };
  try {
    const cache = await caches.open(CACHE_NAME);
    for (const file of files) await cache.put(fileUrl(model, file.name), new Response(file));
    await cache.put(fileUrl(model, MANIFEST), Response.json(manifest));
    return undefined;
  } catch (error) {
    await forget(model);
    const isFull = (error as Error).name === "QuotaExceededError";
    return isFull ? "The browser's cache has no room for it" : "This page cannot write to the browser's cache";
  }
}

export function cachedBytes(): Promise<number> {
  return orElse(0, async () => {
    if (!(await caches.has(CACHE_NAME))) return 0;
    let bytes = 0;
    for (const key of await (await caches.open(CACHE_NAME)).keys())
      if (key.url.endsWith(MANIFEST)) bytes += (await readManifest(key.url))?.bytes ?? 0;
    return bytes;
  });
}

export async function clearCache(): Promise<void> {
  await orElse(false, () => caches.delete(CACHE_NAME));
}
