# A first stage for readers that must learn where each character lies: few layouts, tightly cropped.
format_version: 1
input: {standardise: true, interpolation: area}
alphabet: "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
synthetic:
  regions: [br, mercosur]
  framings: {tight: 1}
  two_rows: 0
steps: 3000
batch_size: 32
optimiser: {name: adamw, learning_rate: 0.001, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: constant, warmup: 0.05}
label_smoothing: 0.05
validate_every: 500
variant: warmup
