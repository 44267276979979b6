const { stderr } = process;

/** Reports the progress of `task` on stderr: in a terminal on one line that is wiped at the end, in a log by tenths. */
export async function withProgress<T>(label: string, task: (report: (fraction: number) => void) => Promise<T>) {
  const step = stderr.isTTY ? 1 : 10;
  let shown = 0;
  const show = (text: string) => stderr.write(stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
  if (stderr.isTTY) show(`${label}…`);
  try {
    return await task((fraction) => {
      const percent = step * Math.floor((100 * fraction) / step);
      if (percent > shown) show(`${label}: ${percent}%`);
      shown = Math.max(shown, percent);
    });
  } finally {
    if (stderr.isTTY) show("");
  }
}
