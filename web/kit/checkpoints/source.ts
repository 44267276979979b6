// Which model a card stands for, and the ways in which people write that.

export interface Source {
  hub: string;
  /** A Hub id, or one of the three words below. */
  id: string;
  /** A branch, a tag or a commit. */
  revision: string;
}

/** The values of a model option that stand for the reader's own files, a model to be trained, and none. */
export const OWN_FILES = "files";
export const TRAINED = "train";
export const NO_MODEL = "none";
export const MAIN = "main";

export const isLoadable = (id: string) => id !== TRAINED && id !== NO_MODEL;
export const isOnHub = (id: string) => isLoadable(id) && id !== OWN_FILES;

const HUB_ID = /^(\w[\w.-]{0,95}\/)?\w[\w.-]{0,95}$/;
const HUB_ADDRESS = /^(?:https?:\/\/)?(?:www\.)?(?:huggingface|hf)\.co\/([^?#]*)/i;
/** The path of a model's page or file: the id, and then perhaps a revision. */
const HUB_PATH = /^([^/]+(?:\/[^/]+)?)\/(?:tree|blob|resolve|raw|commits?)\/(refs\/(?:pr|convert)\/[^/]+|[^/]+)/;

/** By Git's rules for a name, none of which leaves the model's folder. */
export function isRevision(text: string): boolean {
  return /^[^\s\p{C}~^:?*[\\.][^\s\p{C}~^:?*[\\]{0,199}$/u.test(text) && !text.includes("..");
}

function splitAddress(path: string): string[] {
  const [, id = path.split("/", 2).join("/").replace(/\/$/, ""), revision] = HUB_PATH.exec(path) ?? [];
  try {
    return revision ? [id, decodeURIComponent(revision)] : [id];
  } catch {
    return [];
  }
}

/** Reads "id", "id@revision" or the address of one of the model's pages. Undefined for anything else. */
export function readModelName(text: string): { id: string; revision?: string } | undefined {
  const path = HUB_ADDRESS.exec(text.trim())?.[1];
  const [id = "", revision] = path === undefined ? text.trim().split(/@(.*)/s) : splitAddress(path);
  return HUB_ID.test(id) && (revision === undefined || isRevision(revision)) ? { id, revision } : undefined;
}

export function modelName({ id, revision = MAIN }: { id: string; revision?: string }): string {
  return revision === MAIN ? id : `${id}@${revision}`;
}

export function isSameSource(a: Source, b: Source): boolean {
  return a.id === b.id && (!isOnHub(a.id) || (a.hub === b.hub && a.revision === b.revision));
}

export function fileUrl({ hub, id, revision }: Source, file: string): string {
  return `${hub}/${id}/resolve/${encodeURIComponent(revision)}/${file}`;
}

export function hostOf({ hub }: Source): string {
  return new URL(hub).host;
}
