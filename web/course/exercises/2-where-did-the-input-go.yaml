normlab-assignment: 1
name: Where did the input go?
practice: true
vary:
  depth: 16 to 32
items:
  - text: The figure splits a pre-norm stream of {{depth}} layers into its input and each layer's output.
  - figure: stream
    link: embed.html?view=decomposition&input-length=sqrt-width
    set: { layers: "{{depth}}" }
  - number: Find the input's projection after the last layer, as a percentage of the total.
    id: a
    answer: 100 * stream.contributions[-1][0] / stream.totals[-1]
    tolerance: 0.5
    unit: "%"
  - number: Divide the sum of the plain norms by the total.
    id: b
    answer: sum(stream.contributionNorms) / stream.totals[-1]
    tolerance: 0.05
  - number: If all the terms were at right angles, (a) would be 100 · (input's length / total)². Find that.
    id: c
    answer: 100 * (stream.contributionNorms[0] / stream.totals[-1])^2
    tolerance: 0.5
    unit: "%"
  - essay: Derive the formula in (c). Has the input been erased?
    id: d
