normlab-assignment: 1
name: "Week 1: Norms & Größe"
vary:
  depth: 4 to 12
  std: 0.05 to 0.2 by 0.05
  rival:
    - post
    - sandwich
  width: 8, 16
items:
  - text: A stack of **{{depth}}** layers, against *{{rival}}*.
  - figure: stack
    link: embed.html?view=growth&tokens=3
    set:
      layers: "{{depth}}"
      std: "{{std}}"
      width: "{{width}}"
      placements: pre,{{rival}}
  - figure: deep
    link: view=precision
    set:
      layers: "{{2 * depth}}"
      seed: 7
    hidden: true
  - number: Pre-norm's last magnitude?
    id: a
    answer: stack.runs[0].magnitudes[-1]
    points: 2
    tolerance: 50%
  - number: The largest error?
    id: 2b
    answer: 100 * max(deep.runs[1].error)
    tolerance: 0.01
    unit: "%"
  - choice: Deeper than 8?
    id: c
    answer: "depth > 8 ? A : B"
    options:
      - Yes
      - No
  - essay: Why?
    id: d
