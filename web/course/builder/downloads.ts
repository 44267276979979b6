import { type Assignment, studentsCopy, writeAssignment } from "../format/assignment.ts";
import { handoutPage } from "../pages/handout.ts";
import { scormPackage } from "../scorm/package.ts";

interface Download {
  label: string;
  /** Takes the name of the file. */
  purpose(name: string): string;
  /** What follows the assignment's name in the file's. */
  ending: string;
  content(assignment: Assignment): string | Blob;
}

/** Practice checks answers in the page, so it needs them. */
const forStudents = (assignment: Assignment) => (assignment.practice ? assignment : studentsCopy(assignment));

export const DOWNLOADS: readonly Download[] = [
  {
    label: "Your file",
    purpose: () => "It has the answers. Keep it, to mark with and to edit.",
    ending: ".yaml",
    content: writeAssignment,
  },
  {
    label: "The students' page",
    purpose: () => "One HTML file that works offline, or on any site. It has the answers only for practice.",
    ending: ".html",
    content: (assignment) => handoutPage(forStudents(assignment)),
  },
  {
    label: "The students' file",
    purpose: (name) =>
      `For a link: put it beside assignment.html on your site, and hand out assignment.html?src=${encodeURIComponent(name)}. It has the answers only for practice.`,
    ending: "-students.yaml",
    content: (assignment) => writeAssignment(forStudents(assignment)),
  },
  {
    label: "SCORM package",
    purpose: () =>
      "One upload to a learning platform, which gives the id and gets the score. It has the answers, to mark itself.",
    ending: "-scorm.zip",
    content: (assignment) => scormPackage("assignment", assignment.name, handoutPage(assignment, { store: "scorm" })),
  },
];
