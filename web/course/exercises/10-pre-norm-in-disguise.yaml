normlab-assignment: 1
name: Pre-norm in disguise
practice: true
vary:
  depth: 6 to 16
items:
  - text: >-
      Three untrained models of {{depth}} blocks have the same weights: pre-norm, Hyper-Connections and Attention
      Residuals. Take their magnitudes from the data table, in the **⋯** menu.
  - figure: stacks
    link: embed.html?view=growth&stack=transformer&placements=pre,hyper,attnres
    set: { layers: "{{depth}}" }
  - number: Find pre-norm's last magnitude.
    id: a
    answer: stacks.runs[0].magnitudes[-1]
    tolerance: 0.05
  - number: Find the same for Hyper-Connections.
    id: b
    answer: stacks.runs[1].magnitudes[-1]
    tolerance: 0.05
  - number: Divide pre-norm's last magnitude by that of Attention Residuals.
    id: c
    answer: stacks.runs[0].magnitudes[-1] / stacks.runs[2].magnitudes[-1]
    tolerance: 0.3
  - essay: How could (c) have been known without running anything? Why do all three models make the same guesses?
    id: d
