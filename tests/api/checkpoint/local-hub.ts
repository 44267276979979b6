import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { checkpoints } from "./files.ts";

/** How to answer for one file in place of serving it. Weights are dropped or stalled half-way through. */
export type Fault = number | Buffer | "drop" | "stall" | "no size" | "hidden size" | "understate";

async function listen(server: Server): Promise<string> {
  // On a busy machine, a client may come back to a connection just as its five idle seconds run out.
  server.keepAliveTimeout = 0;
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * Serves the tiny checkpoints as `tiny/<name>`, and any `folders` by id, or by "id@revision". Like the Hub, it
 * redirects to another origin.
 */
export async function startHub(folders: Record<string, string> = {}) {
  const requests: string[] = [];
  const faults = new Map<string, Fault>();
  const stalled: (() => void)[] = [];
  const origins = { "Access-Control-Allow-Origin": "*" };
  const cors = { ...origins, "Access-Control-Expose-Headers": "Content-Range" };

  const storage = createServer((request, response) => {
    const [, id, file] = /^\/(.+)\/([^/]+)$/.exec(request.url);
    const path = `${folders[id] ?? checkpoints + id.replace("tiny/", "")}/${file}`;
    const fault = faults.get(`${id}/${file}`);
    if (typeof fault === "number") return response.writeHead(fault, cors).end();
    if (!Buffer.isBuffer(fault) && !existsSync(path)) return response.writeHead(404, cors).end("Entry not found");
    if (fault === "no size") return response.writeHead(200, cors).end(readFileSync(path));
    const size = Buffer.isBuffer(fault) ? fault.length : statSync(path).size;
    if (request.headers.range) {
      const range = { "Content-Range": `bytes 0-0/${fault === "understate" ? 100 : size}` };
      return response.writeHead(206, { ...(fault === "hidden size" ? origins : cors), ...range }).end("?");
    }
    response.writeHead(200, { ...cors, "Content-Length": size });
    if (Buffer.isBuffer(fault)) return response.end(fault);
    if (fault !== "drop" && fault !== "stall") return createReadStream(path).pipe(response);
    const body = readFileSync(path);
    response.write(body.subarray(0, size / 2), () => fault === "drop" && response.socket.end());
    if (fault === "stall") stalled.push(() => response.end(body.subarray(size / 2)));
  });
  const storageUrl = await listen(storage);

  const hub = createServer((request, response) => {
    const [, id, revision, file] = /^\/(.+)\/resolve\/([^/]+)\/([^/]+)$/.exec(request.url) ?? [];
    if (!file) return response.writeHead(404, cors).end();
    const path = `${id}${revision === "main" ? "" : `@${decodeURIComponent(revision)}`}/${file}`;
    requests.push(`${path}${request.headers.range ? " (size)" : ""}`);
    response.writeHead(302, { ...cors, Location: `${storageUrl}/${path}` }).end();
  });
  const url = await listen(hub);

  /** Sends the rest of each stalled file. */
  function resume() {
    for (const finish of stalled.splice(0)) finish();
  }
  function close() {
    for (const server of [hub, storage]) server.close().closeAllConnections();
  }
  return { url, origins: [url, storageUrl], requests, faults, resume, close };
}
