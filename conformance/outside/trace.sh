#!/bin/bash
# The trace of an example, as another project's reader of the format sees it. `.ci/run install` fetches that.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

vector_add "$built/ferrocl" run --profile=trace.json --
ln -s "$CARGO_TARGET_DIR/node/node_modules" .
cp "$root/conformance/outside/read_trace.mjs" .
expect '^queue 1: .*add.*read buffer' node read_trace.mjs trace.json
expect '^application: .*clBuildProgram.*clEnqueueNDRangeKernel' node read_trace.mjs trace.json
