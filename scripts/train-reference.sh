#!/usr/bin/env bash
# Trains the shipped readers, and copies them into the package. Run it again to resume.
# Usage: scripts/train-reference.sh DATA
# DATA holds us-crops, br-crops, eu-crops and fonts; see docs/shipped-weights.md.
set -euo pipefail
data=$(realpath "$1")
cd "$(dirname "$0")/.."
out=trained_models
system=/usr/share/fonts/truetype

# A folder that is named twice sets twice as many plates.
fonts=(--fonts "$data/fonts" --fonts "$data/fonts" --fonts $system/opendin --fonts $system/roadgeek)
real=(--dataset "$data/us-crops" --dataset "$data/br-crops" --validate-on "$data/eu-crops")

# train RECIPE MODEL STEPS SEED [FLAG]...
train() {
    local weights=$out/$2-reference-seed$4.safetensors
    if [ ! -e "$weights" ]; then
        lprbench train --recipe "reference-$1" --model "$2" --steps "$3" --seed "$4" \
            --variant reference --out $out "${fonts[@]}" "${@:5}"
    fi
    latest[$2]=$weights
}
latin() { train latin "$@" "${real[@]}"; }
declare -A latest

train mini crnn-mini 9000 0 --validate-on "$data/us-crops" --validate-on "$data/eu-crops"
train warmup vitstr-mini 3000 20

latin strided-ctc 21000 1
latin resnet-attn-lstm-mini 9000 2
latin vitstr-mini 21000 3 --init "${latest[vitstr-mini]}" --learning-rate 0.0015
latin cr-net-mini 7500 4
latin rosetta-mini 6000 5
latin multi-task-lr-mini 21000 6
latin grcnn-mini 6000 7
latin mobilenet-transformer-mini 9000 8
latin mobilenet-transformer-mini 7500 19 --init "${latest[mobilenet-transformer-mini]}"
latin fast-ocr-mini 7500 9
latin holistic-cnn-mini 13500 11
latin crnn-mini 4500 12 --init "${latest[crnn-mini]}"

# Attention is slow to find its alignment, so these start from a trained trunk.
latin strided-attn 12000 10 --init "${latest[strided-ctc]}"
latin star-net-mini 3000 13 --init "${latest[rosetta-mini]}"
latin r2am-mini 3000 14 --init "${latest[grcnn-mini]}"
latin rare-mini 4500 15 --init "${latest[crnn-mini]}"
latin trba-mini 3000 16 --init "${latest[star-net-mini]}"

train korean resnet-attn-lstm-mini-kr 4500 17 --init "${latest[resnet-attn-lstm-mini]}"
train korean mobilenet-transformer-mini-kr 4500 18 --init "${latest[mobilenet-transformer-mini]}"

for model in "${!latest[@]}"; do
    cp "${latest[$model]}" "lprbench/models/reference/$model.safetensors"
done
