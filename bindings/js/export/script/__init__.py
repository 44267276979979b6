"""A transformer and its training run, exported from normlab.

    pip install "torch>=2.6" safetensors numpy
    python train.py text.txt                                           # train; a task needs no file
    python train.py text.txt --seed 1 --lr 3e-3 --layers 24 --width 512 --save weights.safetensors
    python train.py text.txt --weights weights.safetensors --steps 0   # evaluate
    torchrun --nproc-per-node 8 train.py tokens.bin --fsdp --checkpoint FOLDER

    from train import Config, Transformer
    model = Transformer(Config(layers=24, width=1024))

The wiring is in Block.forward and Transformer.forward. The last number printed is the held-out loss.
"""
