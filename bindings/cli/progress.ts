const { stderr } = process;

/** `detail` follows the percentage. */
export type Report = (fraction: number, detail?: string) => void;

/** Reports the progress of `task` on stderr: in a terminal on one line that is wiped at the end, in a log by tenths. */
export async function withProgress<T>(label: string, task: (report: Report) => Promise<T>) {
  const step = stderr.isTTY ? 1 : 10;
  let [shown, isFirst] = [0, true];
  const show = (text: string) => stderr.write(stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
  if (stderr.isTTY) show(`${label}…`);
  try {
    return await task((fraction, detail) => {
      const percent = step * Math.floor((100 * fraction) / step);
      const isNews = percent > shown || (detail && (stderr.isTTY || isFirst));
      if (isNews) show(`${label}: ${Math.max(shown, percent)}%${detail ? ` (${detail})` : ""}`);
      isFirst = false;
      shown = Math.max(shown, percent);
    });
  } finally {
    if (stderr.isTTY) show("");
  }
}
