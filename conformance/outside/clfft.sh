#!/bin/bash
# clFFT's client, which checks its own result, over several radices, dimensions, precisions and layouts.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

# Radices 11 and 13 are left out: the client's check of them fails on Intel's runtime and PoCL too.
transforms=(
    '-x 16' '-x 1024' '-x 4096 -b 8' '-x 65536' '-x 243' '-x 625' '-x 343' '-x 1000 --inv'
    '-x 1024 --double' '-x 360 --double --inv -o' '-x 64 -y 64' '-x 256 -y 128 -o' '-x 32 -y 16 -z 8'
    '-x 512 --inLayout 2 --outLayout 2' '-x 512 --inLayout 5 --outLayout 3 -o'
)
for transform in "${transforms[@]}"; do
    read -ra options <<<"$transform"
    tally "$transform" expect 'Client Test \*+PASS' timeout 120 clFFT-client -c "${options[@]}"
done
totals
