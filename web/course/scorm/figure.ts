import { Session } from "./session.ts";

/** A packaged figure is complete once it has drawn a result. A race or a grid must have run to its end. */
export function trackFigure(): void {
  const session = new Session();
  const show = () => {
    session.notice.status = session.isComplete ? "Completed." : "This is completed when the figure has its result.";
  };
  addEventListener("normlab-result", (event) => {
    const { finished = true } = (event as CustomEvent<{ result: { finished?: boolean } }>).detail.result;
    if (finished && !session.isComplete) session.report(1, true);
    show();
  });
  show();
}
