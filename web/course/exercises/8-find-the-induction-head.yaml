normlab-assignment: 1
name: Find the induction head
practice: true
items:
  - text: >-
      A model of two layers learns to carry on a cycle of symbols. Its accuracy, from 0 to 1, is printed under the
      charts, for the step that **Look at step** is on. The depth is under **More**.
  - figure: two
    link: embed.html?view=attention&task=induction&layers=2&train=true
  - figure: one
    link: embed.html?view=attention&task=induction&layers=1&train=true
    hidden: true
  - number: Find the accuracy at step 0.
    id: a
    answer: two.frames[0].score
    tolerance: 0.01
  - number: Find the accuracy at the last step.
    id: b
    answer: two.frames[-1].score
    tolerance: 0.01
  - number: Find the same with one layer.
    id: c
    answer: one.frames[-1].score
    tolerance: 0.01
  - essay: Find the head whose map has stripes. Where does each token look, and why must that head be in the second layer?
    id: d
