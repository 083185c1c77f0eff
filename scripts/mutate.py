"""Alter the banks' answers mechanically, and list the alterations that the cases miss.

    python -m scripts.mutate [--again | --sample] [--every-rule] [LESSON | LESSON:EXERCISE]...

An alteration that passes the public cases and fails a hidden one calls for a public case. One that
passes everything is either another right answer, or a sign that the bank needs another case.
"""

import argparse
import ast
import difflib
import json
import random
import resource
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from unittest.mock import patch

from mlbyhand.authoring.bank import Exercise
from mlbyhand.course.layout import COURSE
from tests.support.altered_answers import (
    REFERENCE,
    RULES,
    Altered,
    Trials,
    altered,
    run_with_alarm,
    written_answers,
)
from tests.support.lessons import LESSONS, bank

# The other rules mostly add something harmless to right code, such as `abs` around a count.
TELLING_RULES = ("signs", "operators", "comparisons", "numbers", "functions", "bounds", "totals")
SURVIVORS = COURSE.root / ".mutate"
MEMORY = 2 << 30
SAMPLED_RULES, SAMPLED_SHARE = 12, 0.1


def solution_lines(source: str) -> set[int]:
    numbers, inside = set(), False
    for number, line in enumerate(source.splitlines(), 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        numbers |= {number} if inside else set()
    return numbers


def change(original: str, alteration: Altered) -> str:
    """The lines that the alteration brings in, or else those that it takes out."""
    was, now = ast.unparse(ast.parse(original)).splitlines(), alteration.source.splitlines()
    lines = list(difflib.unified_diff(was, now, n=0))[2:]
    added = [line[1:].strip() for line in lines if line[0] == "+" and line[1:].strip() != "pass"]
    removed = [line[1:].strip() for line in lines if line[0] == "-"]
    if alteration.rule == "indents":
        return "moved: " + "; ".join(added)
    return "; ".join(added) or "without: " + "; ".join(removed)


def every_alteration(sources: dict[str, str]) -> Iterator[Altered]:
    seen = {ast.unparse(ast.parse(source)) for source in sources.values()}
    for answer, source in sources.items():
        for alteration in altered(answer, source):
            if alteration.source not in seen:
                seen.add(alteration.source)
                yield alteration


def sampled_alterations(sources: dict[str, str], seed: str) -> Iterator[Altered]:
    """Of the reference half of the time, since it is most like the answers that students write."""
    rng = random.Random(seed)
    for rule in rng.sample(RULES, SAMPLED_RULES):
        answer = rng.choice([REFERENCE, rng.choice(list(sources))])
        yield from altered(answer, sources[answer], [rule], lambda: rng.random() < SAMPLED_SHARE)


def examine(lesson: str, exercise: Exercise, options: argparse.Namespace) -> Counter[str]:
    sources, trials = written_answers(lesson, exercise), Trials(lesson, exercise.name)
    saved = SURVIVORS / f"{lesson}-{exercise.name}.json"
    if options.sample:
        candidates = sampled_alterations(sources, exercise.name)
    elif options.again and saved.exists():
        candidates = (Altered(*a) for a in json.loads(saved.read_text()) if a[0] in sources)
    else:
        candidates = every_alteration(sources)
    own_lines = solution_lines(sources[REFERENCE])
    totals, survivors, listed = Counter[str](), [], defaultdict(list)
    for each in candidates:
        of_reference = each.answer == REFERENCE and each.line in own_lines
        counted = of_reference and (options.every_rule or each.rule in TELLING_RULES)
        totals.update(tried=1, of_reference=counted)
        if not trials.passes_public(each.source):
            continue
        caught_by = trials.hidden_failure(each.source)
        totals.update(only_hidden=bool(caught_by), pass_all=counted and not caught_by)
        if caught_by or of_reference:
            survivors.append(each)
        if caught_by or counted:
            heading = f"only hidden: {caught_by}" if caught_by else "passes everything"
            listed[heading].append(f"{each.answer}: {change(sources[each.answer], each)}")
    if not options.sample:
        SURVIVORS.mkdir(exist_ok=True)
        saved.write_text(json.dumps(survivors))
    if listed:
        print(lesson, exercise.name)
    for heading, changes in sorted(listed.items()):
        print(f"  {heading} [{len(changes)}]", *changes[: options.show], sep="\n    ", flush=True)
    return totals


@patch("mlbyhand.marking.observe.run_limited", run_with_alarm)
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chosen", nargs="*", default=LESSONS, metavar="LESSON[:EXERCISE]")
    parser.add_argument("--again", action="store_true", help="try only the last run's survivors")
    parser.add_argument("--sample", action="store_true", help="try a few, the same ones each time")
    parser.add_argument(
        "--every-rule", action="store_true", help="list all altered references that pass everything"
    )
    parser.add_argument("--show", type=int, default=12, help="how many to list under a heading")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))  # altered code may grow without end
    warnings.simplefilter("ignore")
    totals = Counter[str]()
    for chosen in options.chosen:
        start, _, name = chosen.partition(":")
        lessons = [lesson for lesson in LESSONS if lesson.startswith(start)]
        found = [(n, e) for n in lessons for e in bank(n).exercises if name in ("", e.name)]
        if not found:
            parser.error(f"there is no exercise in {chosen}")
        for lesson, exercise in found:
            totals.update(examine(lesson, exercise, options))
    print(f"{totals['only_hidden']} of {totals['tried']} altered answers fail only hidden cases.")
    print(f"{totals['pass_all']} of {totals['of_reference']} altered references pass everything.")
    sys.exit(bool(totals["only_hidden"]))


if __name__ == "__main__":
    main()
