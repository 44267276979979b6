// From the files that an instructor has to their texts. Nothing but a system's own clutter is passed over in silence.
import { greatest } from "d3-array";
import { unzipSync } from "fflate";
import { type NormlabError, readText } from "normlab";
import PostalMime from "postal-mime";
import { problemText } from "../../kit/errors.ts";
import { bytesOf, LARGEST_FILE } from "../../kit/inputs/files.ts";
import { refuse } from "../format/refusal.ts";
import { findSubmissions, readSubmission } from "../format/submission.ts";

export type Upload =
  { name: string; text: string; encoding?: string } | { name: string; problem: string; isOtherKind?: boolean };

/** A zip file of mails, each of which forwards a mail with a zip file attached. */
const MAX_NESTING = 4;
/** These are zip files too. */
const DOCUMENT = /\.(doc[xm]|xls[xm]|pptx|od[tsp]|pages|numbers)$/i;

/** What macOS and Windows add to a folder. */
export const isClutter = (path: string) =>
  /(^|[/\\])(__MACOSX([/\\]|$)|(\._[^/\\]*|\.DS_Store|\.localized|Thumbs\.db|desktop\.ini)$)/i.test(path);

const startsAsZip = (bytes: Uint8Array) => bytes.subarray(0, 4).join() === "80,75,3,4";

function countWhole(text: string): number {
  return findSubmissions(text).filter((found) => {
    try {
      return readSubmission(found);
    } catch {
      return false;
    }
  }).length;
}

interface Inner {
  path: string;
  bytes: Uint8Array;
  isMail?: boolean;
}

/** One upload, or for a zip file or a mail at least one, and one for each file in it. It never rejects. */
export async function uploadsOf(outermost: string, file: Blob): Promise<Upload[]> {
  const uploads: Upload[] = [];
  let room = LARGEST_FILE;

  /** The library keeps one entry of each name, so pass n takes each name's n-th. */
  function inZip(name: string, bytes: Uint8Array, pass = 0): Inner[] {
    const seen = new Map<string, number>();
    const filter = ({ name: path, originalSize }: { name: string; originalSize: number }) => {
      if (/[/\\]$/.test(path) || isClutter(path)) return false;
      const earlier = seen.get(path) ?? 0;
      seen.set(path, earlier + 1);
      if (earlier !== pass) return false;
      const fits = originalSize <= room;
      if (fits) room -= originalSize;
      else uploads.push({ name: `${name}/${path}`, problem: "it is too large: unzip it first" });
      return fits;
    };
    const entries = Object.entries(unzipSync(bytes, { filter })).map(([path, inner]) => ({
      path: path.replace(/^(\.\/)+/, "") + (pass ? ` (${pass + 1})` : ""),
      bytes: inner,
    }));
    return [...seen.values()].some((count) => count > pass + 1)
      ? [...entries, ...inZip(name, bytes, pass + 1)]
      : entries;
  }

  async function inMail(name: string, bytes: Uint8Array): Promise<Inner[]> {
    const { text = "", html = "", attachments } = await PostalMime.parse(bytes, { forceRfc822Attachments: true });
    const body =
      greatest([text, html], (each) => countWhole(each) + (findSubmissions(each).length > 0 ? 0.5 : 0)) || html;
    // Such as a signature's picture.
    const attached = attachments.filter(({ related, mimeType }) => !(related && mimeType.startsWith("image/")));
    if (attached.length === 0 || findSubmissions(body).length > 0) uploads.push({ name, text: body });
    return attached.map(({ filename, content, mimeType }, index) => ({
      path: filename ?? `attachment ${index + 1}`,
      bytes: new Uint8Array(content as ArrayBuffer),
      isMail: mimeType === "message/rfc822",
    }));
  }

  async function open({ path: name, bytes, isMail }: Inner, nesting: number): Promise<void> {
    const isZip = /\.zip$/i.test(name) || (startsAsZip(bytes) && !DOCUMENT.test(name));
    const unpack = isZip ? inZip : isMail || /\.eml( \(\d+\))?$/i.test(name) ? inMail : null;
    if (!unpack) return void uploads.push({ name, ...readText(bytes) });
    if (nesting === MAX_NESTING) refuse("it lies too deep: unzip it first");
    const listed = uploads.length;
    for (const inner of await unpack(name, bytes)) {
      const path = `${name}/${inner.path}`;
      await open({ ...inner, path }, nesting + 1).catch(listProblem(path));
    }
    if (uploads.length === listed) uploads.push({ name, text: "" });
  }

  const listProblem = (name: string) => (error: unknown) => {
    const isOtherKind = (error as Partial<NormlabError>).code === "unsupported";
    uploads.push({ name, problem: problemText(error), ...(isOtherKind && { isOtherKind }) });
  };

  await bytesOf(file)
    .then((buffer) => open({ path: outermost, bytes: new Uint8Array(buffer) }, 0))
    .catch(listProblem(outermost));
  return uploads;
}
