import { type Assignment, readAssignment } from "../format/assignment.ts";

const files = import.meta.glob<string>("./*.yaml", { eager: true, query: "?raw", import: "default" });

/** The exercises of docs/teaching.md, by their file's name without its ending. */
export const READY: ReadonlyMap<string, Assignment> = new Map(
  Object.entries(files)
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([path, text]) => [path.slice("./".length, -".yaml".length), readAssignment(text)]),
);
