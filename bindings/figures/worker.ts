// One core in Node: it runs the views' jobs, as a page's worker does.
import { parentPort } from "node:worker_threads";
import { jobs } from "../../web/widget/runtime.ts";
import { type Port, serve } from "../../web/workers/serve.ts";

serve(jobs, parentPort as unknown as Port);
