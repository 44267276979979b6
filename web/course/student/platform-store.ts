import { sentences } from "../../kit/charts/format.ts";
import { questionsOf } from "../format/assignment.ts";
import { digest } from "../format/digest.ts";
import { refuse } from "../format/refusal.ts";
import type { Answers } from "../format/submission.ts";
import { Session, SUSPEND_DATA_LENGTH } from "../scorm/session.ts";
import { browserShelf, type OpenStore, type Shelf } from "./store.ts";

/** What was last handed in, as the session's bookmark: a version, the points, what they are out of, and the answers' digest. */
const HANDED_IN = /^1 (\S+) (\S+) (\w+)$/;

const UNCONFIRMED =
  "Not handed in yet: the learning platform has not confirmed it. Keep this page open, and it goes on trying. If you must leave, use “Save as a file”.";

/** The learning platform that opened the page from a SCORM package. */
export const platformStore: OpenStore = (assignment, changed) => {
  const session = new Session(changed);
  const student =
    session.student.trim() || refuse("This assignment needs the learning platform to give your student id.");
  const platform: Shelf = {
    capacity: SUSPEND_DATA_LENGTH,
    isRemote: true,
    load: () => session.suspendData,
    save(packed) {
      session.suspendData = packed;
    },
  };
  let isOfThisVisit = false;
  if (session.score !== null)
    session.notice.status = `You have handed this in, and the platform has a score of ${session.score}%.`;

  function receipt(answers: Answers): string {
    const [, points, outOf, handedIn] = HANDED_IN.exec(session.bookmark) ?? [];
    if (!session.isScoreSafe) return UNCONFIRMED;
    if (session.score === null && !handedIn) return "";
    const again = session.refusal || "Hand in again for that to count.";
    return sentences(
      `Handed in${isOfThisVisit ? "" : " earlier"}${handedIn ? `, with ${points} of ${outOf} points` : ""}.`,
      !isOfThisVisit && session.score !== null && `The platform has a score of ${session.score}%.`,
      !handedIn && `If you have changed an answer since: ${again}`,
      handedIn && handedIn !== digest([...answers]) && `You have changed an answer since. ${again}`,
      !session.isComplete && "The platform does not have it as completed, so hand it in again.",
    );
  }

  return {
    student,
    shelves: () => [platform, browserShelf(assignment, student, ":spare")],
    gradebook: {
      refusal: session.refusal,
      receipt,
      handIn({ points, outOf, marks }, answers) {
        if (session.refusal) refuse(session.refusal);
        const responses = questionsOf(assignment).map(({ id }) => ({
          id,
          text: answers.get(id) ?? "",
          isRight: marks.get(id)?.isRight ?? null,
        }));
        const bookmark = `1 ${points} ${outOf} ${digest([...answers])}`;
        // A second press, while the first is still on its way, is the same hand-in.
        if (session.isScoreSafe || bookmark !== session.bookmark) session.addResponses(responses);
        [session.bookmark, session.notice.status, isOfThisVisit] = [bookmark, "", true];
        session.report(outOf > 0 ? points / outOf : null, true);
      },
    },
  };
};
