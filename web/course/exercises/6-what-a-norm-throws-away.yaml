normlab-assignment: 1
name: What a norm throws away
practice: true
vary:
  size: 1 to 2.5 by 0.1
  pull: 0.6 to 1.4 by 0.1
items:
  - text: The figure takes one vector through a LayerNorm, and a gradient back. You can type both under **More**.
  - figure: given
    link: embed.html?view=geometry
    set: { vector: "{{size}},0,{{-size}}", gradient: "{{pull}},{{-2 * pull}},{{pull}}" }
  - figure: doubled
    link: embed.html?view=geometry
    set: { vector: "{{2 * size}},0,{{-2 * size}}", gradient: "{{pull}},{{-2 * pull}},{{pull}}" }
    hidden: true
  - figure: level
    link: embed.html?view=geometry&gradient=1,1,1
    set: { vector: "{{size}},0,{{-size}}" }
    hidden: true
  - number: Find the length of the norm's output.
    id: a
    answer: length(given.probes[0].output)
    tolerance: 0.02
  - number: Find the length of the gradient that gets back through the norm.
    id: b
    answer: length(given.probes[0].passed)
    tolerance: 0.02
  - number: Find the same with the vector {{2 * size}}, 0, {{-2 * size}}.
    id: c
    answer: length(doubled.probes[0].passed)
    tolerance: 0.02
  - number: Find the same as (b), with the gradient 1, 1, 1.
    id: d
    answer: length(level.probes[0].passed)
    tolerance: 0.02
  - essay: Explain (d) without calculus. Find a second direction of the gradient that gives the same answer.
    id: e
