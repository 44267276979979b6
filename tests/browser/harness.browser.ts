import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer, { type Browser } from "puppeteer-core";

export const siteFolder = fileURLToPath(new URL("../../dist/site/", import.meta.url));
export const browserName = process.env.NORMLAB_BROWSER === "firefox" ? "firefox" : "chromium";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

function executable(chosen: string | undefined, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = chosen || names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`None of ${names.join(", ")} is on PATH.`);
  return found;
}

/** Chromium, or with NORMLAB_BROWSER=firefox, Firefox. */
export function launch(name: string = browserName): Promise<Browser> {
  const patience = { timeout: 120_000, protocolTimeout: 300_000 };
  if (name === "firefox") {
    const executablePath = executable(process.env.NORMLAB_FIREFOX, ["firefox-esr", "firefox"]);
    return puppeteer.launch({ browser: "firefox", executablePath, ...patience });
  }
  const executablePath = executable(process.env.NORMLAB_CHROMIUM, ["chromium", "chromium-browser", "google-chrome"]);
  const args = [
    // Chromium's own sandbox cannot start as root or in most containers. Only this project's pages are opened.
    "--no-sandbox",
    "--disable-gpu",
    // Starting processes, for pages and for the browser's own interface, would take longer than most tests.
    "--process-per-site",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  ];
  return puppeteer.launch({ executablePath, args, ...patience });
}

/** The headers with which a page may share memory between threads. */
export const ISOLATED = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "credentialless",
};

export interface Server {
  origin: string;
  /** The path of every request so far. */
  served: string[];
  /** Serves a page beside the site's files, and returns its address. */
  add(body: string, headers?: Record<string, string>): string;
  close(): void;
}

/** Serves dist/site on a free port of localhost. `headers` go with each of its files. */
export async function serveSite(headers: Record<string, string> = {}): Promise<Server> {
  const pages = new Map<string, { body: string; headers?: Record<string, string> }>();
  const served: string[] = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    served.push(pathname);
    const page = pages.get(pathname);
    const file = join(siteFolder, normalize(pathname === "/" ? "index.html" : pathname));
    if (page) response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...page.headers }).end(page.body);
    else if (pathname === "/favicon.ico") response.writeHead(204).end();
    else if (!statSync(file, { throwIfNoEntry: false })?.isFile()) response.writeHead(404).end();
    else
      response
        .writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain", ...headers })
        .end(readFileSync(file));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    served,
    add(body, pageHeaders) {
      const path = `/page-${pages.size}.html`;
      pages.set(path, { body, headers: pageHeaders });
      return origin + path;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
