// What outlasts a reload. It is stored for this tab and this address, and a link that is opened anew ignores it.

/** Frames of one page share their storage, and two may have the same address. Places shift as the page unloads. */
const placeAmongFrames = Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(window);
/** The number is the version of what is stored. */
const key = () => `normlab-tab-1 ${placeAmongFrames} ${location.pathname}${location.search}`;
const DELAY_MS = 300;

const isNavigation = ({ performance }: Window) =>
  (performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined)?.type === "navigate";

/** A frame is loaded anew when its page is reloaded, and cannot ask a page of another origin whether it was. */
function isNewVisit(): boolean {
  try {
    return isNavigation(window) && isNavigation(top as Window);
  } catch {
    return false;
  }
}

function read(): Map<string, unknown> {
  try {
    return new Map(isNewVisit() ? [] : JSON.parse(sessionStorage.getItem(key()) ?? "[]"));
  } catch {
    return new Map();
  }
}

const fromLastVisit = read();
const toStore = new Map(fromLastVisit);
let timer: ReturnType<typeof setTimeout> | undefined;

function write(): void {
  clearTimeout(timer);
  try {
    // If the new state is too large, an older one must not come back in its place.
    sessionStorage.removeItem(key());
    if (toStore.size > 0) sessionStorage.setItem(key(), JSON.stringify([...toStore]));
  } catch {
    // A sandboxed frame may store nothing, and the storage may be full.
  }
}

addEventListener("pagehide", write);

export interface TabSlot {
  /** What was stored before the reload, if anything. */
  stored: unknown;
  /** Undefined stores nothing. */
  store(value: unknown): void;
}

/** An element is known again by its `description`, and by its place among those of the page that have the same tag. */
export function tabSlot(element: Element, description: string): TabSlot {
  const siblings = (element.getRootNode() as ParentNode).querySelectorAll(element.localName);
  const name = `${element.localName} ${element.id || [...siblings].indexOf(element)} ${description}`;
  const stored = fromLastVisit.get(name);
  fromLastVisit.delete(name);
  return {
    stored,
    store(value) {
      if (value !== undefined) toStore.set(name, value);
      else if (!toStore.delete(name)) return;
      clearTimeout(timer);
      timer = setTimeout(write, DELAY_MS);
    },
  };
}
