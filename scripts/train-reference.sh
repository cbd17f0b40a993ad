#!/usr/bin/env bash
# Trains the shipped weights, and copies them into the package. Run it again to resume.
# Usage: scripts/train-reference.sh DATA [LINE]...
# DATA holds the folders that docs/shipped-weights.md names. A LINE is one of the functions
# below; lines need nothing of each other, so they can run side by side. The default is all.
set -euo pipefail
data=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
out=trained_models
system=/usr/share/fonts/truetype
declare -A latest

# A folder that is named twice sets twice as many plates.
fonts=(--fonts "$data/fonts" --fonts "$data/fonts" --fonts $system/opendin --fonts $system/roadgeek)
real=(--dataset "$data/us-crops" --dataset "$data/br-crops" --validate-on "$data/eu-crops")

# train RECIPE MODEL STEPS SEED [FLAG]...
train() {
    latest[$2]=$out/$2-reference-seed$4.safetensors
    if [ ! -e "${latest[$2]}" ]; then
        lprbench train --recipe "$1" --model "$2" --steps "$3" --seed "$4" \
            --variant reference --out $out --threads 1 "${@:5}"
    fi
}
ship() { cp "${latest[$1]}" "lprbench/models/reference/$1.safetensors"; }

# warm MODEL STEPS SEED
warm() { train reference-warmup "$@" "${fonts[@]}"; }

# latin MODEL STEPS SEED [MODEL TO START FROM]
latin() {
    local start=${latest[${4:-$1}]:-}
    train reference-latin "${@:1:3}" "${fonts[@]}" "${real[@]}" ${start:+--init "$start"}
    ship "$1"
}

# korean LATIN_MODEL STEPS SEED
korean() {
    train reference-korean "$1-kr" "$2" "$3" "${fonts[@]}" --init "${latest[$1]}"
    ship "$1-kr"
}

# Attention is slow to find its alignment, so those readers start from a trained trunk.
crnn() {
    train reference-mini crnn-mini 9000 0 "${fonts[@]}" \
        --validate-on "$data/us-crops" --validate-on "$data/eu-crops"
    latin crnn-mini 1250 12
    latin rare-mini 1500 15 crnn-mini
}
rosetta() {
    warm rosetta-mini 300 105
    latin rosetta-mini 2000 5
    latin star-net-mini 1000 13 rosetta-mini
    latin trba-mini 1000 16 star-net-mini
}
grcnn() {
    warm grcnn-mini 300 107
    latin grcnn-mini 1750 7
    latin r2am-mini 1250 14 grcnn-mini
}
strided() {
    warm strided-ctc 300 101
    latin strided-ctc 3000 1
    latin strided-attn 1500 10 strided-ctc
}
v4() {
    warm resnet-attn-lstm-mini 400 102
    latin resnet-attn-lstm-mini 2500 2
    korean resnet-attn-lstm-mini 1250 17
}
v7() {
    warm mobilenet-transformer-mini 600 108
    latin mobilenet-transformer-mini 2250 8
    latin mobilenet-transformer-mini 2250 19
    korean mobilenet-transformer-mini 1500 20
}
holistic() {
    warm holistic-cnn-mini 500 111
    latin holistic-cnn-mini 3000 11
}
multi_task() {
    warm multi-task-lr-mini 600 106
    latin multi-task-lr-mini 3000 6
}
vitstr() {
    warm vitstr-mini 1200 103
    latin vitstr-mini 3000 3
}
cr_net() { latin cr-net-mini 1750 4; }
fast_ocr() { latin fast-ocr-mini 1750 9; }

detector() {
    mkdir -p datasets
    ln -sfn "$data/ro-scenes" "$data/web-scenes" datasets/
    if [ ! -e datasets/synthetic-scenes ]; then
        lprbench data synth --kind scenes --count 3000 --split train --fonts "$data/fonts" \
            --region={eu,eu,eu,eu,us,br,cn,kr} --out datasets/synthetic-scenes
    fi
    train scripts/reference-detector.yaml yolov12-n 1000 21
    train scripts/reference-detector.yaml yolov12-n 1500 22 --init "${latest[yolov12-n]}"
    ship yolov12-n
}

[ $# -gt 0 ] || set -- crnn rosetta grcnn strided v4 v7 holistic multi_task vitstr cr_net fast_ocr detector
for line; do "$line"; done
