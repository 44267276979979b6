import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { quoteText } from "../../web/kit/index.ts";
import { defineCommand, UsageError } from "./command.ts";

const LAST_PORT = 65535;
/** They let a page share memory between threads. Unlike "require-corp", this one blocks no picture from another site. */
const ISOLATION = new Headers({
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "credentialless",
});

/** Listens on the first free port from `port`, and resolves with it. */
async function listen(server: Server, port: number, host: string): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE" || port === LAST_PORT) throw error;
    return listen(server, port + 1, host);
  }
}

export const serve = defineCommand({
  summary: "Serves the lesson and the figures on this computer",
  help: `Usage: normlab serve [options]

Serves the lesson, embed.html and the widget's script until Ctrl+C.

Options:
  --port <number>  Take the first free port from here (default: PORT, or 4173)
  --host <name>    Listen here (default: localhost). With 0.0.0.0, other
                   computers on the network can open the site`,
  options: {
    port: { type: "string", default: process.env.PORT || "4173" },
    host: { type: "string", default: "localhost" },
  },

  async run({ values: { port, host }, positionals: [extra] }) {
    if (extra !== undefined) throw new UsageError(`it takes only options, got ${quoteText(extra)}`);
    if (!/^\d+$/.test(port) || Number(port) > LAST_PORT)
      throw new UsageError(`the port must be a whole number from 0 to ${LAST_PORT}, got ${quoteText(port)}`);
    // Node takes an empty host to mean every network.
    if (host === "") throw new UsageError("the host must not be empty");
    // This runs as dist/node/cli.js. With `dev`, a site that is built again is served as it then is.
    const site = sirv(join(fileURLToPath(import.meta.url), "../../site"), { dev: true, etag: true });
    const taken = await listen(
      createServer((request, response) => site(request, response.setHeaders(ISOLATION))),
      Number(port),
      host,
    );
    console.log(`normlab is at http://${host.includes(":") ? `[${host}]` : host}:${taken}/ (Ctrl+C stops it)`);
  },
});
