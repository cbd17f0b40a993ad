# The shipped Korean readers. scripts/train-reference.sh gives each its start, steps and seed.
format_version: 1
alphabet: "0123456789가강거경고광구기나남너노누다대더도두라러로루마머모무바배버보부북사산서세소수아어오우울원인자저전제조종주천충하허호"
synthetic:
  regions: [kr]
  framings: {tight: 0.5, loose: 0.3, tilted: 0.2}
  two_rows: 0.2
steps: 2000
batch_size: 64
optimiser: {name: muon, learning_rate: 0.004, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: cosine, warmup: 0.03}
label_smoothing: 0.05
validate_every: 500
variant: reference
save_as: fp16
