import { asError } from "../../kit/errors.ts";
import { isClutter, type Upload, uploadsOf } from "./uploads.ts";

async function uploadsIn(entry: FileSystemEntry): Promise<Upload[]> {
  const name = entry.fullPath.slice(1);
  if (isClutter(name)) return [];
  try {
    if (entry.isFile)
      return uploadsOf(name, await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends)));
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const uploads: Upload[] = [];
    // A folder comes a hundred entries at a time.
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
      if (batch.length === 0) return uploads;
      for (const inner of batch) uploads.push(...(await uploadsIn(inner)));
    }
  } catch (error) {
    // A page that was opened from disk may not look into a folder.
    return [{ name, problem: `it could not be opened (${asError(error).name}): use “Add a folder”` }];
  }
}

export async function uploadsChosen(files: readonly File[]): Promise<Upload[]> {
  const uploads: Upload[] = [];
  for (const file of files) {
    const name = file.webkitRelativePath || file.name;
    if (!isClutter(name)) uploads.push(...(await uploadsOf(name, file)));
  }
  return uploads;
}

/** Call it during the event, after which a browser empties `transfer`. */
export async function uploadsDropped(transfer: DataTransfer): Promise<Upload[]> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const folders = items.map((item) => item.webkitGetAsEntry()).map((entry) => (entry?.isDirectory ? entry : null));
  const files = items.flatMap((item, index) => (folders[index] ? [] : (item.getAsFile() ?? [])));
  return (
    await Promise.all([uploadsChosen(files), ...folders.map((folder) => (folder ? uploadsIn(folder) : []))])
  ).flat();
}
