# The shipped crnn-mini, rare-mini and holistic-cnn-mini: synthetic plates alone.
format_version: 1
synthetic: {regions: [eu, eu, us]}
steps: 6000
batch_size: 64
optimiser: {name: adamw, learning_rate: 0.003, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: cosine, warmup: 0.05}
label_smoothing: 0.05
validate_every: 500
save_as: fp16
