#!/bin/bash
# Builds and runs the examples on the release build. The particle simulation must print the same loop in every
# language and for every split across processes. Needs Open MPI, and pyopencl, tqdm and matplotlib for python3.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../conformance/common.sh"

run=(timeout 120 "$built/ferrocl" run --leaks --)
strict=(-O1 -Wall -Wextra -Werror)
export PYTHONDONTWRITEBYTECODE=1
cd "$root/examples"

# same_loop NAME COMMAND...
same_loop() {
    local name=$1
    shift
    "$@" >"$work/other" 2>"$work/log" || fail "$name: $(cat "$work/log")"
    diff "$work/loop" "$work/other" || fail "$name gives another loop than particles.c"
    echo "$name gives the same loop"
}

cc "${strict[@]}" vector_add.c -o "$work/vector_add" -lOpenCL
vector_add "${run[@]}"
c++ -Wall -Wextra -Werror vector_add.cpp -o "$work/bindings" -lOpenCL 2>"$work/log" || fail "$(cat "$work/log")"
expect 'The sums are correct' "${run[@]}" "$work/bindings"
cargo build --quiet --locked --manifest-path rust/Cargo.toml --target-dir "$CARGO_TARGET_DIR/examples"
expect 'The sums are correct' "${run[@]}" "$CARGO_TARGET_DIR/examples/debug/vector_add"

cc "${strict[@]}" particles.c -o "$work/particles" -lOpenCL
"${run[@]}" "$work/particles" >"$work/loop"
# With no field, particles with random axes keep 2/π of their magnetisation, less a little for heat.
awk '$1 == 0 { kept[count++] = $2 } END { print "Remanence:", kept[0], kept[1]
     exit !(count == 2 && kept[0] > 0.58 && kept[0] < 0.64 && kept[1] < -0.58 && kept[1] > -0.64) }' "$work/loop" ||
    fail "the loop shows no hysteresis"

same_loop Rust "${run[@]}" "$CARGO_TARGET_DIR/examples/debug/particles"
same_loop Python "${run[@]}" python3 particles.py "$work/loop.png"
[ -s "$work/loop.png" ] || fail "there is no plot"
for method in fork spawn; do
    same_loop "multiprocessing with $method" "${run[@]}" python3 particles_multiprocessing.py $method
done

mpicc "${strict[@]}" particles_mpi.c -o "$work/particles_mpi" -lOpenCL
# Two local ranks need no network.
same_loop MPI mpirun --allow-run-as-root --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
    -n 2 --use-hwthread-cpus --bind-to hwthread "${run[@]}" "$work/particles_mpi"
[ "$(grep -c 'compute units: 1$' "$work/log")" = 2 ] || fail "the ranks did not keep to their cores: $(cat "$work/log")"
