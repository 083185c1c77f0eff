#!/usr/bin/env bash
# Rewrite the pinned requirement lists from pyproject.toml. Needs uv.
# A pin that still suits is kept. Options go to uv: --upgrade, or --upgrade-package NAME.
set -euo pipefail
cd "$(dirname "$0")/.."
pin() { uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate "$@"; }
header="# Written by scripts/pin.sh."

pins=$(mktemp)
trap 'rm "$pins"' EXIT
grep -hv '^-e' requirements.txt requirements-dev.txt binder/requirements.txt > "$pins"
pin pyproject.toml --group dev --group binder --group autograder --output-file "$pins" "$@" > /dev/null

# A pin without a wheel would need a compiler on the student's machine.
export MACOSX_DEPLOYMENT_TARGET=12.0
for platform in {x86_64,aarch64}-{manylinux_2_28,apple-darwin,pc-windows-msvc}; do
  for python in 3.11 3.12 3.13 3.14 3.15; do
    # PyYAML has never had a wheel for this pair. docs/instructors.md says so.
    [ "$platform $python" = "aarch64-pc-windows-msvc 3.11" ] && continue
    uv pip compile --quiet --only-binary :all: --python-platform "$platform" \
      --python-version "$python" "$pins" > /dev/null ||
      { echo "Nothing was written: a wheel is lacking for Python $python on $platform." >&2; exit 1; }
  done
done

{ echo "$header"; pin pyproject.toml -c "$pins"; echo "-e ."; } > requirements.txt
{ echo "$header"; pin --group dev -c "$pins"; } > requirements-dev.txt
{ echo "$header"; pin --group binder -c "$pins"; } > binder/requirements.txt
{ echo "$header"; pin --group autograder -c "$pins"; } > src/mlbyhand/authoring/templates/autograder_requirements.txt
