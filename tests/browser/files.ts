// The reader's files: on disk, dropped and picked.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ElementHandle } from "puppeteer-core";
import { onTestFinished } from "vitest";

type Content = string | Uint8Array;

/** Returns a function that writes a file there, and gives its path. The folder goes when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "normlab-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return ({ name, bytes }: { name: string; bytes: Content }) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
}

/** The address at which a saved page opens from disk. */
export const onDisk = (file: { name: string; bytes: Content }) => pathToFileURL(scratchFolder()(file)).href;

export function pickIn(input: ElementHandle, files: Record<string, Content>): Promise<void> {
  const keep = scratchFolder();
  return input.uploadFile(...Object.entries(files).map(([name, bytes]) => keep({ name, bytes })));
}

export function dropOn(target: ElementHandle, files: Record<string, Content>): Promise<void> {
  const encoded = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
  return target.evaluate((element, entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of entries)
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, encoded);
}
