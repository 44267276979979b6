import { readFileSync } from "node:fs";

export const page = readFileSync(new URL("../../web/index.html", import.meta.url), "utf8");

/** The attributes that each button of the lesson gives its figure, by "figure: button". */
export const tries = new Map<string, Record<string, string>>();
for (const [, figure, body] of page.matchAll(/<figure id="figure-([\w-]+)">(.*?)<\/figure>/gs)) {
  const written = body.match(/<norm-lab( [^>]*)>/)[1].matchAll(/([\w-]+)="([^"]*)"/g);
  const { loading: _loading, id: _id, ...base } = Object.fromEntries([...written].map((match) => match.slice(1)));
  tries.set(`${figure}: Default`, base);
  for (const [, query, label] of body.matchAll(/<dt data-set="([^"]+)">([^<]+)</g))
    tries.set(`${figure}: ${label}`, {
      ...base,
      ...Object.fromEntries(new URLSearchParams(query.replaceAll("&amp;", "&"))),
    });
}
