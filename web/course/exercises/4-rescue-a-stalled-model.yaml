normlab-assignment: 1
name: Rescue a stalled model
practice: true
items:
  - text: >-
      Press **Play**, and let the race run to its end. A run's final loss is the first number on its card, under the
      charts, and not the held-out one.
  - figure: race
    link: embed.html?view=train&runs=pre;post;post+warmup=150&layers=4&learning-rate=0.01&steps=250&batch-size=4
  - number: Find the loss that letter frequencies alone give.
    id: a
    answer: race.letterFrequencyLoss
    tolerance: 0.01
  - number: Find pre-norm's final loss.
    id: b
    answer: race.runs[0].finalLoss
    tolerance: 0.01
  - number: Find post-norm's final loss.
    id: c
    answer: race.runs[1].finalLoss
    tolerance: 0.01
  - number: Find post-norm's final loss with the warm-up.
    id: d
    answer: race.runs[2].finalLoss
    tolerance: 0.01
  - essay: >-
      What has the stalled model learned? Find a second way to make it learn, with no warm-up and at the same rate and
      depth.
    id: e
