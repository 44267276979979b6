import { questionsOf } from "../format/assignment.ts";
import { refuse } from "../format/refusal.ts";
import { Session, SUSPEND_DATA_LENGTH } from "../scorm/session.ts";
import type { OpenStore } from "./store.ts";

/** The learning platform that opened the page from a SCORM package. */
export const platformStore: OpenStore = (assignment) => {
  const session = new Session();
  return {
    student: session.student.trim() || refuse("This assignment needs the learning platform to give your student id."),
    capacity: SUSPEND_DATA_LENGTH,
    load: () => session.suspendData,
    save(_student, packed) {
      session.suspendData = packed;
    },
    report({ points, outOf, marks }, answers) {
      session.addResponses(
        questionsOf(assignment).map(({ id }) => ({
          id,
          text: answers.get(id) ?? "",
          isRight: marks.get(id)?.isRight ?? null,
        })),
      );
      if (!session.report(outOf > 0 ? points / outOf : null, true))
        refuse(session.refusal || "The learning platform did not save it. Try again.");
    },
  };
};
