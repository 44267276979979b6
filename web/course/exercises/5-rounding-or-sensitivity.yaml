normlab-assignment: 1
name: Rounding or sensitivity?
practice: true
vary:
  depth: 400 to 600 by 10
items:
  - text: The figure rounds the stream to bf16 after each of {{depth}} layers. In the control, only the input is rounded.
  - figure: rounded
    link: embed.html?view=precision&format=bf16
    set: { layers: "{{depth}}" }
  - number: Find pre-norm's last relative error.
    id: a
    answer: rounded.runs[0].error[-1]
    tolerance: 10%
  - number: Find the same when only the input is rounded.
    id: b
    answer: rounded.runs[0].inputOnlyError[-1]
    tolerance: 10%
  - number: Find post-norm's last relative error.
    id: c
    answer: rounded.runs[1].error[-1]
    tolerance: 10%
  - number: Find the same when only the input is rounded.
    id: d
    answer: rounded.runs[1].inputOnlyError[-1]
    tolerance: 10%
  - essay: >-
      A colleague proposes to keep the input in bf16, and the stream in f32 from then on. Which placement would then be
      accurate?
    id: e
