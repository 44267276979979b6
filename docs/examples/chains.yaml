# Seven wirings on chains, at four depths. docs/study.md has the finding.
normlab-study: 1
task: chains
model: { width: 24, heads: 1, hidden: 24, context: 18 }
train: { steps: 800, warmup: 50 }
layers: [2, 4, 8, 16]
seeds: 8
heldOut: 2048
exact: true
wirings:
  Pre-norm: pre
  Post-norm: post
  Sandwich: sandwich
  DeepNorm: deepnorm
  LayerNorm Scaling: lns
  Dynamic mHC: mhc-dynamic
  Attention Residuals: attnres
