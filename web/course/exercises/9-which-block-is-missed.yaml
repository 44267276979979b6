normlab-assignment: 1
name: Which block is missed?
practice: true
items:
  - text: >-
      A pre-norm model of four blocks has a short training on chains. Each block is then silenced in turn, so that it adds
      nothing to the stream. The losses are in the data table, in the **⋯** menu.
  - figure: depth
    link: embed.html?view=depth&task=chains&layers=4&steps=600&model-b=none
  - number: Find the loss of the whole model.
    id: a
    answer: depth.models[0].loss
    tolerance: 0.01
  - number: Find the loss with block 1 silenced.
    id: b
    answer: depth.models[0].silenced[0]
    tolerance: 0.01
  - number: Find the loss with block 4 silenced.
    id: c
    answer: depth.models[0].silenced[3]
    tolerance: 0.01
  - essay: Suppose that two blocks can each be silenced at little cost. Can both go? Would a model trained without them do as well?
    id: d
