normlab-assignment: 1
name: Gradients and depth
practice: true
items:
  - text: The figure measures fresh transformers of four depths. Its data table is in the **⋯** menu.
  - figure: sweep
    link: embed.html?view=gradients&mode=depths&depths=4,8,16,32&width=32&heads=2&seeds=8
  - number: Find the log-log slope of pre-norm's last gradient against depth.
    id: a
    answer: sweep.fits[0].slope
    tolerance: 0.02
  - number: Find the same for post-norm.
    id: b
    answer: sweep.fits[3].slope
    tolerance: 0.02
  - number: Divide post-norm's first update by pre-norm's, at 32 layers (`updateSize` in the data table).
    id: c
    answer: sweep.runs[-1].mean.updateSize / sweep.runs[-2].mean.updateSize
    tolerance: 0.1
  - essay: >-
      Pre-norm's stream grows about as √L. Use that to explain the slope in (a). What does (c) suggest about post-norm's
      learning rate?
    id: d
