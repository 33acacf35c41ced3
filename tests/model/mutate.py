#!/usr/bin/env python3
"""Weakens each ordered atomic operation and fence in turn, and lists those that go unnoticed.

An operation is made relaxed, an acq_rel one loses each half, and a fence is removed. The script
fails if such a mutant survives without a comment that says why the order stays: "KEPT: reason",
on the operation's statement or just above it.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

# The files whose orders the scenarios answer for. The heavy fence's site is in host.c.
MODELLED = re.compile(
    r"deques/|runtime/include/|tests/model/checker/host\.c"
    r"|runtime/(activity|admission|birth|box|claim|crew|ctl|enqueue|event|fork|future|idle|job"
    r"|lifetime|local|pool|retirement|shutdown|sleepers|summon)\.[ch]"
)

# Effort is counted in atomic steps, so that the result is the same on any machine.
SURVEY_RUNS = 300
FIRST_SLICE = 20_000
EFFORT = 200_000_000
EFFORT_IF_KEPT = 2_000_000

ONE_STEP_WEAKER = {"load": "acquire", "store": "release"}


@dataclass(frozen=True, order=True)
class Site:
    file: str
    line: int
    operation: str
    order: str
    target: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.operation}({self.target}, {self.order})"

    def is_kept(self) -> bool:
        """Whether its statement, or the comment above that, says KEPT."""
        lines = (CHECKOUT / self.file).read_text().splitlines()
        first = last = self.line - 1
        while not ends_statement(lines[first - 1]):
            first -= 1
        while not ends_statement(lines[last]):
            last += 1
        return any(re.search(r"KEPT:", line) for line in lines[first : last + 1])


def ends_statement(line: str) -> bool:
    code = re.sub(r"/\*.*?(\*/|$)|^\s*\*(\s|/).*", "", line).rstrip()
    return not line or code.endswith((";", "{", "}"))


class Model:
    """filch-model, and which of its scenarios reach which site."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.uses: dict[Site, Counter[str]] = {}
        self.steps: Counter[str] = Counter()
        for name, kind in self.table("--list"):
            if kind == "sound" and not name.startswith("checker_"):
                self.survey(name)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def table(self, *arguments: object) -> list[list[str]]:
        run = self.run(*arguments)
        if run.returncode != 0:
            sys.exit(f"The model fails unweakened: {run.stdout[-300:]}{run.stderr}")
        return [line.split("\t") for line in run.stdout.splitlines()]

    def survey(self, scenario: str) -> None:
        rows = self.table("--sites", "--runs", SURVEY_RUNS, scenario)
        for place, operation, order, target, uses in rows:
            file, line = place.split(":")
            self.steps[scenario] += int(uses)
            if order != "relaxed" and MODELLED.match(file):
                site = Site(file, int(line), operation, order, target)
                self.uses.setdefault(site, Counter())[scenario] += int(uses)

    def batches(self, site: Site, effort: int) -> Iterator[tuple[str, int, int]]:
        """Ever longer (scenario, seed, runs), first from the scenarios that use the site most."""
        uses = +self.uses[site] or Counter(dict.fromkeys(self.steps, 1))
        scenarios = sorted(uses, key=lambda name: -uses[name] / self.steps[name])
        seeds = dict.fromkeys(scenarios, 1)
        steps = FIRST_SLICE
        while effort > 0:
            for name in scenarios:
                runs = 1 + steps * SURVEY_RUNS // self.steps[name]
                yield name, seeds[name], runs
                seeds[name] += runs
                effort -= steps
            steps = min(2 * steps, max(effort // len(scenarios), FIRST_SLICE))

    def catch(self, site: Site, order: str, effort: int) -> str | None:
        """The scenario and seed that fail with the site at this order, and pass without."""
        focus = ["--focus", f"{site.file}:{site.line}:{site.target}"]
        for scenario, seed, runs in self.batches(site, effort):
            run = self.run(*focus, "--weaken", order, "--seed", seed, "--runs", runs, scenario)
            if run.returncode == 0:
                continue
            failure = re.search(r"^FAILED (\w+ --seed \d+)", run.stdout, re.MULTILINE)
            if not failure:
                sys.exit(f"{site}: filch-model ended with {run.returncode}: {run.stderr}")
            self.table(*focus, "--runs", 1, *failure[1].split())
            return failure[1]
        return None


def mutants(sites: list[Site], one_step: bool) -> Iterator[tuple[Site, str]]:
    for site in sites:
        if one_step:
            if site.order == "seq_cst" and "fence" not in site.operation:
                yield site, ONE_STEP_WEAKER.get(site.operation, "acq_rel")
        elif site.order == "acq_rel":
            yield from ((site, "acquire"), (site, "release"))
        else:
            yield site, "relaxed"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of filch-model")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the sites, as printed")
    parser.add_argument("--effort", type=int, help="the most atomic steps to spend on a mutant")
    parser.add_argument(
        "--one-step",
        action="store_true",
        help="instead, weaken seq_cst only as far as acquire and release, and just report",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    model = Model(arguments.program)
    sites = sorted(site for site in model.uses if re.search(arguments.only, str(site)))
    if not sites:
        sys.exit(f"No site matches '{arguments.only}'.")
    verdicts: Counter[str] = Counter()
    for site, order in mutants(sites, arguments.one_step):
        may_survive = arguments.one_step or site.is_kept()
        effort = arguments.effort or (EFFORT_IF_KEPT if may_survive else EFFORT)
        catcher = model.catch(site, order, effort)
        verdict = "caught" if catcher else "survived" if may_survive else "UNEXPLAINED"
        verdicts[verdict] += 1
        print(f"{verdict:11} {site} as {order}{': ' + catcher if catcher else ''}", flush=True)
    print(
        f"{len(sites)} sites, {verdicts.total()} mutants: {verdicts['caught']} caught, "
        f"{verdicts['survived']} survived as allowed, {verdicts['UNEXPLAINED']} unexplained"
    )
    return 1 if verdicts["UNEXPLAINED"] else 0


if __name__ == "__main__":
    sys.exit(main())
