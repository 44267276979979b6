import { NormlabError } from "normlab";
import { isModelFile } from "./model-files.ts";

async function filesInFolder(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const nextBatch = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const entries: FileSystemEntry[] = [];
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) entries.push(...batch);
  const files = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile);
  return Promise.all(files.map((entry) => new Promise<File>((resolve, reject) => entry.file(resolve, reject))));
}

/** The files of a drop. A folder stands for the files directly inside it. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry());
  const found = Array.from(items, (item, index) =>
    entries[index]?.isDirectory ? filesInFolder(entries[index] as FileSystemDirectoryEntry) : (item.getAsFile() ?? []),
  );
  const files = (await Promise.all(found)).flat();
  const folder = entries.find((entry) => entry?.isDirectory);
  if (!folder || files.some(isModelFile)) return files;
  // A link that is dropped by itself is followed.
  throw new NormlabError(
    "format",
    `The browser sees none of a model's files in “${folder.name}”. It does not follow links inside a folder, and the ` +
      "Hub's local cache is made of links. Open the folder that shows config.json, and drop or pick its files.",
  );
}
