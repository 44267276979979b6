normlab-assignment: 1
name: The toll on the skip path
practice: true
vary:
  depth: 12 to 24
items:
  - text: >-
      A gradient of 1 flows back through {{depth}} layers. The branches are closed, so it has only the skip path. The
      picture rounds small numbers to one digit, so take them from boundary 0 of the data table, in the **⋯** menu.
  - figure: shallow
    link: embed.html?view=highway&branches=closed
    set: { layers: "{{depth}}" }
  - figure: deep
    link: embed.html?view=highway&branches=closed
    set: { layers: "{{2 * depth}}" }
    hidden: true
  - number: Find the share of pre-norm's gradient that reaches the input.
    id: a
    answer: shallow.runs[0].frames[0].closed.boundaries[0]
    tolerance: 0.01
  - number: Find the base-10 logarithm of that share for post-norm.
    id: b
    answer: log10(shallow.runs[1].frames[0].closed.boundaries[0])
    tolerance: 0.1
  - number: Find the same with {{2 * depth}} layers.
    id: c
    answer: log10(deep.runs[1].frames[0].closed.boundaries[0])
    tolerance: 0.1
  - number: Find post-norm's share with {{2 * depth}} layers and the branches open.
    id: d
    answer: deep.runs[1].frames[0].open.boundaries[0]
    tolerance: 10%
  - essay: Why is (c) roughly twice (b)? Does (d) show that this model will train?
    id: e
