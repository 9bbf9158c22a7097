#!/bin/bash
# backends.sh PROBE...: runs the probes on the release build, with each back end that the processor has.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

# The limit only keeps a failure from hanging, however busy the machine is.
export PROBE_SECONDS=${PROBE_SECONDS:-180}
for backend in $("$built/ferrocl" info | sed -n 's/^ *back ends *//p'); do
    for probe; do
        FERROCL_BACKEND=$backend tally "$probe on $backend" "$built/ferrocl" run -- "$root/conformance/probes/run.sh" "$probe"
    done
done
totals
