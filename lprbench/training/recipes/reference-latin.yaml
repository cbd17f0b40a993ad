# The shipped Latin readers. scripts/train-reference.sh gives each its data, steps and seed.
format_version: 1
input: {standardise: true, interpolation: area}
alphabet: "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
synthetic:
  regions: [eu, eu, eu, eu, eu, eu, us, us, us, br, br, mercosur]
  framings: {tight: 0.45, loose: 0.3, tilted: 0.25}
  two_rows: 0.04
synthetic_weight: 8
steps: 2000
batch_size: 64
optimiser: {name: muon, learning_rate: 0.004, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: cosine, warmup: 0.03}
label_smoothing: 0.05
validate_every: 500
augmentation:
  reframe: 0.85
  margin: [-0.06, 0.2]
  rotation: 5
  shear: 10
  perspective: 0.06
  hue: 0.5
  saturation: 0.6
  brightness: 0.35
  contrast: 0.35
  shadow: 0.25
  blur: 0.3
variant: reference
save_as: fp16
