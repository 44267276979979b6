import { Session } from "../course/scorm/session.ts";
import type { NormLabPredictElement } from "../widget/index.ts";

const VERSION = "1";

/** Keeps the predictions on the learning platform. Those of the core count when they are made, right or wrong. */
export async function trackProgress(): Promise<void> {
  // Followed inside the platform's frame, a link would end the visit.
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[href^="http"]')) link.target = "_blank";
  await customElements.whenDefined("norm-lab-predict");
  const session = new Session();
  const all = [...document.querySelectorAll("norm-lab-predict")];
  const core = [...document.querySelectorAll("section:not(.interlude ~ *) norm-lab-predict")] as typeof all;
  const isMade = ({ choice }: NormLabPredictElement) => choice !== null;

  const saved = new URLSearchParams(session.suspendData);
  // What a later release has saved is left as it is.
  const isOurs = session.suspendData === "" || saved.get("v") === VERSION;
  for (const prediction of all) {
    const choice = isOurs && saved.get(prediction.id)?.match(/^\d$/);
    if (choice) prediction.choice = Number(choice[0]);
  }

  function show(): number {
    const made = core.filter(isMade).length;
    session.notice.status =
      made === core.length
        ? "Completed: you have made every prediction of the core."
        : `You have made ${made} of the core’s ${core.length} predictions. Each counts, right or wrong.`;
    return made / core.length;
  }

  addEventListener("normlab-predict", () => {
    const choices = all.filter(isMade).map(({ id, choice }) => [id, String(choice)]);
    if (isOurs) session.suspendData = String(new URLSearchParams([["v", VERSION], ...choices]));
    const share = show();
    session.report(share, share === 1);
  });
  show();
}
