import { type Assignment, editionOf, readAssignment } from "../../web/course/format/assignment.ts";
import { writeSubmission } from "../../web/course/format/submission.ts";

export const SAMPLE = `normlab-assignment: 1
name: Week 1
vary:
  depth: 4 to 12
  rival: [post, sandwich]
items:
  - text: A stack of {{depth}} layers, against *{{rival}}*.
  - figure: shallow
    link: https://example.org/embed.html?view=growth&seed=42&width=16
    set:
      layers: "{{depth}}"
      placements: pre,{{rival}}
  - figure: deep
    link: view=growth&width=16
    set: { layers: "{{2 * depth}}" }
    hidden: true
  - number: Pre-norm's last magnitude?
    id: a
    answer: shallow.runs[0].magnitudes[-1]
    tolerance: 0.05
    points: 2
  - number: And at twice the depth, as a percentage of that?
    id: b
    answer: 100 * deep.runs[0].magnitudes[-1] / shallow.runs[0].magnitudes[depth]
    tolerance: 1%
    unit: "%"
  - choice: Is your stack deeper than 8?
    id: c
    options: [Yes, No]
    answer: "depth > 8 ? A : B"
  - essay: Why?
    id: d
`;

export const sample = readAssignment(SAMPLE);

export function submissionBy(
  student: string,
  answers: Record<string, string> = {},
  others = {},
  to: Assignment = sample,
) {
  const head = { assignment: to.name, edition: editionOf(to), student, date: "2026-03-01T10:00:00.000Z" };
  return writeSubmission({ ...head, answers: new Map(Object.entries(answers)), ...others });
}

const MODEL = "width=8&heads=2&context=11";
const TRAINING = `${MODEL}&batch-size=2&steps=4`;
const LEARNING = "width=16&heads=1&context=11&batch-size=8&steps=150&layers=1&seeds=2&rates=0.01";

/** A small figure of each view, and of each mode that has a table of its own. A new view or mode needs one here. */
export const FIGURES = [
  "growth&layers=3",
  "block",
  "decomposition&layers=26&width=8",
  "decomposition&layers=3&bars=norms",
  `init&layers=2&${MODEL}&seeds=2&matrix-width=8`,
  "precision&layers=12&width=8&format=fp16",
  `gradients&layers=2&${MODEL}&seeds=2`,
  `gradients&mode=depths&depths=1,2,3&${MODEL}&seeds=2`,
  `designer&layers=2&${MODEL}&seeds=2`,
  "geometry",
  `geometry&mode=walk&layers=2&${MODEL}`,
  `highway&layers=2&${TRAINING}&train`,
  `attention&layers=2&${TRAINING}&train&phrase=a+tern`,
  `attention&layers=2&${TRAINING}&train&task=induction`,
  `train&layers=2&${TRAINING}&runs=pre;pre+rate=0.02;post`,
  `train&layers=2&${TRAINING}&task=induction&monitor-as=lines`,
  `train&layers=2&${TRAINING}&task=chains&chains=2`,
  `depth&layers=3&${TRAINING}&task=chains&chains=2`,
  `stability&${TRAINING}&depths=1,2&rates=0.01,0.02&cell=post,0.01,2`,
  `stability&mode=compare&${LEARNING}`,
  `stability&mode=league&${LEARNING}&placements=pre,sandwich,lns`,
  `stability&mode=study&${TRAINING}&depths=2&seeds=2&text=${"a+tern+in+the+rain+".repeat(9)}`,
];
