normlab-assignment: 1
name: The square-root law
practice: true
vary:
  depth: 12 to 24
  width: 100 to 200
items:
  - text: >-
      The figure follows the stream's magnitude through a stack. Change its depth to answer the questions, with the slider
      or in the box beside it. The width is under **More**, and the data table is in the **⋯** menu.
  - figure: shallow
    link: embed.html?view=growth
    set: { layers: "{{depth}}" }
  - figure: deep
    link: embed.html?view=growth
    set: { layers: "{{16 * depth}}" }
    hidden: true
  - figure: wide
    link: embed.html?view=growth&placements=post
    set: { layers: "{{16 * depth}}", width: "{{width}}" }
    hidden: true
  - number: Find pre-norm's last magnitude with {{depth}} layers.
    id: a
    answer: shallow.runs[0].magnitudes[-1]
    tolerance: 0.05
  - number: Find the same with {{16 * depth}} layers.
    id: b
    answer: deep.runs[0].magnitudes[-1]
    tolerance: 0.05
  - number: From those two, find the exponent p in magnitude ∝ L^p.
    id: c
    answer: ln(deep.runs[0].magnitudes[-1] / shallow.runs[0].magnitudes[-1]) / ln(16)
    tolerance: 0.02
  - number: Find post-norm's last magnitude with {{16 * depth}} layers and width {{width}}.
    id: d
    answer: wide.runs[0].magnitudes[-1]
    tolerance: 0.05
  - essay: Explain why p is near the value that you found, and how (d) could have been known without running anything.
    id: e
