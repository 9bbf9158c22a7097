#!/bin/bash
# Packs the cross build for Windows as ferrocl-VERSION-windows-x86_64.zip. `make zip` runs it.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

name=ferrocl-$version-windows-x86_64
copy_stripped x86_64-pc-windows-gnu "$work/$name"
cp -r include docs ./*.md LICENSE-* THIRD-PARTY-NOTICES "$work/$name"
python3 -m zipfile --create "$output/$name.zip" "$work/$name"
echo "$output/$name.zip"
