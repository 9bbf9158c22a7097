#!/bin/bash
# cargo.sh [OPTIONS]: `cargo install` of the committed source by its URL, with these options added.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../../conformance/common.sh"

cp "$built/libferrocl.so" .
cargo install --quiet --locked --git "file://$root" --root installed "$@" ferrocl
ferrocl=$work/installed/bin/ferrocl
expect 'live objects +0$' "$ferrocl" demo
expect relax "$ferrocl" build "$root/examples/particles.cl" --emit report

# Cargo installs no library, so the command must say how to get one, and its advice must work.
! advice=$("$ferrocl" run -- true 2>&1) || fail "run succeeded without a library"
grep -F "cp target/release/libferrocl.so '$work/installed/bin'" <<<"$advice" || fail "no advice in: $advice"
mv libferrocl.so installed/bin
vector_add "$ferrocl" run --

rm installed/bin/libferrocl.so
cargo uninstall --quiet --root installed ferrocl
[ -z "$(ls installed/bin)" ] || fail "cargo left $(ls installed/bin)"
