/** What a SCORM 1.2 platform puts in one of its windows. Some answer with a boolean where the standard has "true". */
export interface Api {
  LMSInitialize(empty: ""): unknown;
  LMSGetValue(name: string): unknown;
  LMSSetValue(name: string, value: string): unknown;
  LMSCommit(empty: ""): unknown;
  LMSFinish(empty: ""): unknown;
}

export const succeeded = (answer: unknown) => String(answer) === "true";

const andParents = (start: Window | null): Window[] =>
  start ? [start, ...andParents(start.parent === start ? null : start.parent)] : [];

function apiOf(holder: Window): Api | undefined {
  try {
    return (holder as { API?: Api }).API;
  } catch {
    // A window of another origin, which may still have the platform's above it.
    return undefined;
  }
}

/** The platform's API, and the window that holds it. */
export interface Platform {
  api: Api;
  holder: Window;
}

/** The nearest among the frames around this one, or else around the window that opened them. */
export function findPlatform(): Platform | undefined {
  const holder = [...andParents(window), ...andParents(window.top?.opener)].find((each) => apiOf(each)?.LMSInitialize);
  return holder && { api: apiOf(holder) as Api, holder };
}
