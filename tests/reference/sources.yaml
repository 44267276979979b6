# What each preset was checked against, and where it departs from that. docs/catalogue.md prints these.
pre: >-
  The paper analyses it, and GPT-2 had used it before.
post: >-
  It is the paper's equation, without dropout.
none: >-
  At the default depth it does not learn, even with a warm-up.
sandwich: >-
  CogView calls it Sandwich-LN. [Kim et al. 2025](https://arxiv.org/abs/2502.02732) analyse it as Peri-LN.
branch: >-
  For OLMo 2's block, also set `qkNorm`.
deepnorm: >-
  The constants are the paper's for a single stack.
rezero: >-
  A block's two sublayers share one number.
layerscale: >-
  The preset starts at 10⁻⁴ at every depth, which is the default in
  [CaiT's code](https://github.com/facebookresearch/deit/blob/main/cait_models.py). The paper starts at 0.1 up to 18
  layers, and at 10⁻⁵ or 10⁻⁶ in deeper models. For a shallow model as the paper would build it, write
  `learned(0.1, d)`.
mix: >-
  The quarter is rounded down.
lns: >-
  Its depth counts blocks, so both of a block's norms have the same factor.
parallel: >-
  From GPT-J's code, which also starts the out and down matrices smaller, by 2/L.
subln: >-
  From [torchscale](https://github.com/microsoft/torchscale), for a decoder alone. With `swiglu`, the gain also
  multiplies the gate matrix, which that model lacks.
hybrid: >-
  From [its code](https://github.com/BryceZhuo/HybridNorm), with the dense model's settings but for their scaled
  initialisation. It is not HybridNorm\*, whose first block differs.
b2t: >-
  From [its code](https://github.com/takase/b2t_connection).
residual: >-
  From [its code](https://github.com/microsoft/ResiDual), which gives the last norm an eps of 10⁻⁷.
siamese: >-
  From [its code](https://github.com/Qwen-Applications/SiameseNorm) for DeiT and DiT. The language model there puts
  HybridNorm in post-norm's place.
gpas: >-
  From [its code](https://github.com/dandingsky/GPAS), for pre-norm.
hyper: >-
  From the paper's algorithms 1 to 3. The paper's default is [`hyper-dynamic`](#dynamic-hyper-connections). The paper
  also rescales the initial out and down matrices for the sum of streams.
mhc: >-
  From the paper's equations 7 to 9 with the biases alone, so it differs from `hyper` only by the constraints. The
  whole design is [`mhc-dynamic`](#dynamic-mhc). `p` and `1 - p` are the limit of the paper's 20 Sinkhorn steps. The
  paper gives the biases no starting values; these make it start as pre-norm.
highway: >-
  The bias and the ReLU are from the paper's text, and the gate's formula from a summary of it. The paper's best gate
  is a GRU's, and its attention is Transformer-XL's.
keel: >-
  From [version 2, section 3](https://arxiv.org/abs/2601.19895v2), whose norms are RMS norms. Its L counts sublayers,
  hence `2 * L`.
dyt: >-
  From [its code for LLaMA](https://github.com/jiachenzhu/DyT/tree/main/other_tasks/LLaMA). The alphas are those of
  the 7B model, whatever the width. It is more than [`norm: "dyt"`](language.md#kinds-of-norm).
attnres: >-
  From the paper, and checked against [DepthBench](https://github.com/keyu-wang-2002/DepthBench)'s code. The queries
  start at zero, so a sublayer starts by reading the mean of its sources. The mixing's time and memory grow with the
  square of the depth. It trains at 48 layers, where the default run takes about 350 MiB.
attnres-block: >-
  From the paper's figure 2. A group holds whole blocks, so there are fewer than eight at some depths: six at 12
  layers.
hyper-dynamic: >-
  From [lucidrains/hyper-connections](https://github.com/lucidrains/hyper-connections), which has an RMS norm where
  the paper has LayerNorm. Its two matrices are one here. As in `hyper`, the initial out and down matrices are not
  rescaled.
mhc-dynamic: >-
  From DeepSeek-V4's code in [transformers](https://github.com/huggingface/transformers), without the small constant
  that it adds to the weights and to Sinkhorn's sums. The scales start at the paper's 0.01. The paper gives the biases
  no starting values; with these, the sublayers lean on each stream in turn, and a stream keeps 99% of itself.
denseformer: >-
  From [its code](https://github.com/epfml/DenseFormer), with a dilation and a period of 1.
value-residual: >-
  From [its code](https://github.com/Zcchill/Value-Residual-Learning) for ResFormer, with fixed weights of one half.
  The v matrix is `linear1` here.
gated-attention: >-
  From [its code](https://github.com/qiuzh20/gated_attention), with a gate for each channel. That also offers one gate
  for each head.
derf: >-
  From [its patch for nanoGPT](https://github.com/zlab-princeton/Derf), with the default alphas of 1. That also starts
  the out and down matrices smaller, by √(2L).
unet: >-
  From the record of 10 November 2024, without its other changes to GPT-2. It has no odd depths: here their middle
  block has no skip.
looped: >-
  From [tensor2tensor](https://github.com/tensorflow/tensor2tensor)'s basic Universal Transformer, without the signals
  of position and step that it adds at each turn.
