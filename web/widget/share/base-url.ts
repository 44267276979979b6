/** `currentScript` is set only while the script first runs. In a bundle it is the bundle, which has no embed.html. */
const source = (document.currentScript as HTMLScriptElement | null)?.src ?? "";
export const scriptFolder = /\/normlab-widget\.js([?#]|$)/.test(source) ? new URL(".", source).href : null;

function folderUrl(text: string | null | undefined): string | null {
  if (!text?.trim() || !URL.canParse(text, document.baseURI)) return null;
  const { protocol, origin, pathname } = new URL(text, document.baseURI);
  return /^https?:$/.test(protocol) ? origin + pathname.replace(/(\/[^/]*\.html|\/)?$/, "/") : null;
}

/** The public folder that holds embed.html and normlab-widget.js. Null where a link would be dead. */
export function baseUrl(element: Element): string | null {
  const meta = document.querySelector<HTMLMetaElement>('meta[name="normlab-base-url"]');
  const candidates = [element.getAttribute("base-url"), meta?.content, NORMLAB_BASE_URL, scriptFolder];
  return candidates.map(folderUrl).find(Boolean) ?? null;
}

export function isLocal(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
