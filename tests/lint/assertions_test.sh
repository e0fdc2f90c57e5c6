#!/usr/bin/env bash
# assertions_test.sh FAILING: shows that the assertions of tests/criterion.h fail, and say why.
set -euo pipefail

# A test that is cut short leaves its memory.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 LC_ALL=C
status=0
said=$(env -u CRITERION_ENABLE_TAP "$1" --color=never 2>&1) || status=$?
echo "$said"

((status == 1))
[[ $said == *'failing.c:8: '*'(calls) == (2) is false'* ]]
[[ $said == *'failing.c:15: '*'this'*'that'*'failing.c:16: '*" it is 'this'"* ]]
[[ $said == *'Passing: 0 | Failing: 2 | Crashing: 0'* ]]
[[ $said != *'not reached'* ]]
