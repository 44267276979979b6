// tools/build/widget.ts defines these around the bundle.

/** The function that holds the whole script. Its text is the script, even where nothing can be fetched. */
declare function normlabScript(): void;

/** The address of normlab-widget.js. It is "" in an offline file, and in a bundle, beside which none of the site lies. */
declare const normlabScriptUrl: string;

/** The text of a worker that serves every job. */
declare function normlabWorkerSource(): string;

/** The same jobs, for the page's own thread. */
declare const normlabJobs: ReadonlyMap<string, import("./workers/thread.ts").Jobs>;

/** The environment variable of that name when the site was built, or "". */
declare const NORMLAB_BASE_URL: string;

/** The two small models, gzipped and in base64. normlab-models.js defines it, once a figure or the page has loaded that. */
declare var normlabModels: Record<"pre" | "post", string> | undefined;
