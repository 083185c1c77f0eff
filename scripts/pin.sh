#!/usr/bin/env bash
# Rewrite the three pinned requirement lists from pyproject.toml. Needs uv.
# A pin that still suits is kept. Options go to uv: --upgrade, or --upgrade-package NAME.
set -euo pipefail
cd "$(dirname "$0")/.."
pin() { uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate "$@"; }
header="# Written by scripts/pin.sh."

pins=$(mktemp)
trap 'rm "$pins"' EXIT
grep -hv '^-e' requirements.txt requirements-dev.txt binder/requirements.txt > "$pins"
pin pyproject.toml --group dev --group binder --output-file "$pins" "$@" > /dev/null
{ echo "$header"; pin pyproject.toml -c "$pins"; echo "-e ."; } > requirements.txt
{ echo "$header"; pin --group dev -c "$pins"; } > requirements-dev.txt
{ echo "$header"; pin --group binder -c "$pins"; } > binder/requirements.txt
