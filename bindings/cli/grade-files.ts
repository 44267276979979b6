// From the paths that `normlab grade` is given to their texts, named as the marking page names what is dropped on it.
import { createReadStream, openAsBlob, type Stats } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { blob } from "node:stream/consumers";
import { isClutter, type Upload, uploadsOf } from "../../web/course/marking/uploads.ts";
import { asError } from "../../web/kit/index.ts";
import { UsageError } from "./command.ts";

const statOf = (path: string) =>
  stat(path).catch(() => {
    throw new UsageError(`there is no file or folder ${JSON.stringify(path)}`);
  });

/** A pipe has no size, so it is read to its end. */
const blobAt = (path: string, stats: Stats) =>
  (stats.isFile() ? openAsBlob(path) : blob(createReadStream(path))) as Promise<Blob>;

/** `above` are the folders that lead here, to which a link may lead back. */
async function uploadsIn(name: string, path: string, above: string[]): Promise<Upload[]> {
  try {
    const stats = await stat(path);
    // Nothing may ever write to a pipe that nobody has named.
    if (!stats.isDirectory() && !stats.isFile() && above.length > 0)
      return [{ name, problem: "it is no ordinary file" }];
    if (!stats.isDirectory()) return await uploadsOf(name, await blobAt(path, stats));
    const real = await realpath(path);
    const uploads: Upload[] = [];
    for (const entry of above.includes(real) ? [] : await readdir(path))
      if (!isClutter(entry))
        uploads.push(...(await uploadsIn(`${name}/${entry}`, join(path, entry), [...above, real])));
    return uploads;
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? asError(error).message;
    return [{ name, problem: `it could not be opened (${cause})` }];
  }
}

export async function uploadsAt(path: string): Promise<Upload[]> {
  if (path === "-") return uploadsOf("pasted text", (await blob(process.stdin)) as Blob);
  await statOf(path);
  return uploadsIn(basename(resolve(path)), path, []);
}
