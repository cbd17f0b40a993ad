# A first stage on synthetic European and American plates alone.
format_version: 1
synthetic:
  regions: [eu, eu, eu, us]
  framings: {tight: 0.6, loose: 0.25, tilted: 0.15}
  two_rows: 0.04
steps: 9000
batch_size: 32
optimiser: {name: adamw, learning_rate: 0.003, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: cosine, warmup: 0.05}
label_smoothing: 0.05
validate_every: 1000
save_as: fp16
