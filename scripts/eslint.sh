#!/usr/bin/env bash
# Lints each TypeScript project in a process of its own, since their types together outgrow Node's heap.
set -uo pipefail
export NODE_OPTIONS="--max-old-space-size=6144 ${NODE_OPTIONS:-}"

status=0
eslint . --ignore-pattern clients/console --ignore-pattern bench/peers || status=1
eslint clients/console || status=1
eslint bench/peers || status=1
exit $status
