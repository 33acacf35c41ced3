#!/usr/bin/env bash
# Uses filch-perf (the one argument) as a user would: files out and in, comparison, bad input.
set -euo pipefail

perf=$1
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

# expect STATUS PATTERN ARGUMENT...
expect() {
    local wanted=$1 pattern=$2 status=0
    shift 2
    "$perf" "$@" >output 2>&1 || status=$?
    if ((status != wanted)) || ! grep -q -- "$pattern" output; then
        cat output
        echo "filch-perf $*: wanted status $wanted and '$pattern', got status $status"
        exit 1
    fi
}

# saved_with FIGURE: the saved run, with every round taking that long.
saved_with() {
    sed -E "s/\"(median|low|high)\": [^,]*/\"\1\": $1/" run.json
}

expect 0 '^  mutex ' execute -c filch,mutex --size 1000 --rounds 2 --json run.json --csv run.csv
expect 0 'execute (workers=' --load run.json --csv again.csv --markdown run.md
cmp run.csv again.csv
grep -q '^| execute | workers=' run.md

saved_with 10 >fast.json
saved_with 20 >slow.json
expect 3 REGRESSION --load slow.json --compare fast.json
expect 0 better --load fast.json --compare slow.json
expect 0 'noise: 0 of 1' --load fast.json --compare fast.json
sed 's/"execute"/"other"/' run.json >other.json
expect 1 'in common' --load run.json --compare other.json

expect 0 ping-pong --help
expect 2 "called 'exeucte'" exeucte
expect 2 "called 'nobody'" -c mutex,nobody
expect 2 "not '0'" --workers 0
expect 2 "not '-5'" --size -5
expect 1 'FAILED: serial' queens -c serial --size 40
expect 1 'nothing was measured' fib -c mutex
expect 1 'cannot write' execute --json no/such/folder
expect 1 run.csv --load run.csv
sed 's/"execute"/"two\\nlines"/' run.json >odd.json
expect 1 'plain text' --load odd.json
