#!/bin/bash
# hashcat.sh [MODE...]: hashcat must pass its self-test and recover a made-up password in each mode.
# shellcheck source=conformance/common.sh
source "$(dirname "$0")/../common.sh"

(($# > 0)) || set -- 0 100 1400 1700 3200 17200
password=rusty42
digest() { printf %s $password | "$1" | cut -d ' ' -f 1; }

# shellcheck disable=SC2016 # the dollars belong to the formats
declare -A hashes=(
    [0]=$(digest md5sum) [100]=$(digest sha1sum) [1400]=$(digest sha256sum) [1700]=$(digest sha512sum)
    [3200]='$2a$04$abcdefghijklmnopqrstuuO4F1rGWi9NaWcASnUQu.0WQzKXBxgyO'
    [17200]='$pkzip2$1*1*2*0*2f*f0*b9df7fba*0*28*8*2f*b9df*5096*c2ef60c266804a061d4ab85d51dbe05ac95a503ec10967a623def45de76f5c12adb1a8924a22c36fff7cb327fd8aee*$/pkzip2$'
)

recover() {
    # Hashcat does not run with a kernel whose self-test fails.
    expect ":$password\$" timeout 600 hashcat --hash-type "$1" --attack-mode 3 --opencl-device-types 1 \
        --potfile-disable --restore-disable --logfile-disable "${hashes[$1]}" 'rusty?d?d'
}

for mode; do
    tally "mode $mode" recover "$mode"
done
totals
