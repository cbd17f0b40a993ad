# A first stage of few layouts, tightly cropped, where a reader soon finds where characters lie.
format_version: 1
input: {standardise: true, interpolation: area}
alphabet: "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
synthetic:
  regions: [br, mercosur]
  framings: {tight: 1}
  two_rows: 0
steps: 400
batch_size: 32
optimiser: {name: muon, learning_rate: 0.003, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: constant, warmup: 0.05}
label_smoothing: 0.05
validate_every: 200
variant: warmup
