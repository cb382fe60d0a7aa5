"""Fits state/weights.toml.

Published reports are nearly always right, so they label themselves: every check that fails on one is a misreading, and
every check that fails only once a mistake is planted in it is a find. Both fits are logistic, keep each witness on its
side of zero, and are drawn towards priors.toml.
"""

import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from reports import Report, report_of

from swarm.roles.rules import rules
from swarm.state import weights
from swarm.state.checks import PlacedCheck
from swarm.state.culprits import Suspects
from swarm.state.severity import witnessed

PRIORS = tomllib.loads(Path(__file__).with_name("priors.toml").read_text("utf-8"))
PRIORS["rules"] |= {code: 0.0 for code in rules() if code not in PRIORS["rules"]}
SIDES = {"rules": (-np.inf, np.inf), "support": (0, np.inf), "doubts": (-np.inf, 0), "bars": (-np.inf, 0)}
COST_OF_AN_ALARM = 5.0  # Against that of one planted mistake that is missed.
COST_OF_A_MISS = {"text-against-table": 2.2}  # The commonest mistake, which a reader is least likely to see.
COST_OF_AN_EXAMPLE = 45.0
OFTEN = 8
PULL = 4.0  # Towards the priors.
MAX_PER_REPORT = 20  # Alarms of one rule in one report that count in full. More are one fault, repeated.


class Case(NamedTuple):
    report: str
    rule: str
    witnesses: tuple[tuple[str, int], ...]
    is_mistake: bool
    suspects: list[tuple[bool, dict[str, float]]]  # For a mistake: whether each is the planted number, and its signs.
    message: str
    places: tuple[int, ...]
    odds: float = 0.0
    cost: float = 1.0


def cases_of(versions: list[Report], real: set[tuple[str, str]]) -> list[Case]:
    cases, alarms = [], set()
    for report in versions:
        checks, sightings = report.checks(), report.sightings()
        suspects = Suspects(checks, sightings)
        for plain, placed in zip(checks, witnessed(checks, sightings), strict=True):
            check, places = placed.check, frozenset(placed.all_places)
            if check.passed or places in alarms:
                continue
            wrong = places & report.planted
            is_real = any(name == report.name and number in check.message for name, number in real)
            if report is versions[0]:
                alarms.add(places)
            if wrong or (report is versions[0] and not is_real):
                signs = _signs(plain, suspects, wrong) if len(wrong) == 1 and check.mends else []
                at = tuple(sorted(start for _, start in wrong or places))
                cases.append(
                    Case(report.name, check.rule, check.witnesses, bool(wrong), signs, check.message, at, check.odds)
                )
    return cases


def example_cases() -> list[Case]:
    """The rules' own examples are mistakes as plain as can be, of which published reports have too few."""
    cases = []
    for code, rule in rules().items():
        for example in (one for one in rule.examples if not one.is_workbook):
            right, wrong = (
                report_of("example.md", example.text.format(n).encode()) for n in (example.right, example.wrong)
            )
            at = example.text.index("{}")
            spans = (s.evidence for s in wrong.sightings().values())
            nearest = min(spans, key=lambda e: 0 if example.wrong in e.text else 1 + abs(e.start - at))
            wrong.planted = frozenset([nearest.place])
            cases += [
                c._replace(cost=COST_OF_AN_EXAMPLE, suspects=[])
                for c in cases_of([right, wrong], set())
                if c.rule == code
            ]
    return cases


def _signs(placed: PlacedCheck, suspects: Suspects, wrong: frozenset) -> list[tuple[bool, dict[str, float]]]:
    return [(not wrong.isdisjoint(one.places), one.signs) for one in suspects.of(placed)]


def fit_witnesses(cases: list[Case]) -> dict[str, dict[str, float]]:
    """A weight for each witness, and for each rule that has met it often one of its own, drawn towards the first."""
    side_of = {name: side for side in SIDES for name in PRIORS[side]}
    said = [
        {**{n: weights.strength(k) for n, k in case.witnesses}, **({"link": case.odds} if case.odds else {})}
        for case in cases
    ]
    met = Counter((case.rule, name) for case, names in zip(cases, said, strict=True) for name in names)
    keys = [*((None, name) for name in side_of), *sorted(key for key, count in met.items() if count >= OFTEN)]
    column = {key: n for n, key in enumerate(keys)}
    x = np.zeros((len(cases), len(keys)))
    for row, case, names in zip(x, cases, said, strict=True):
        for name, value in (names | {case.rule: 1}).items():
            row[column.get((case.rule, name), column[None, name])] = value
    y = np.array([case.is_mistake for case in cases], float)
    alarms = Counter((case.report, case.rule) for case in cases if not case.is_mistake)
    cost = np.array(
        [
            c.cost * COST_OF_A_MISS.get(c.rule, 1)
            if c.is_mistake
            else COST_OF_AN_ALARM * min(1, MAX_PER_REPORT / alarms[c.report, c.rule])
            for c in cases
        ]
    )
    is_own, parent = np.array([rule is not None for rule, _ in keys]), np.array([column[None, n] for _, n in keys])
    prior = np.array([PRIORS[side_of[name]][name] for _, name in keys])

    def gradient(w: np.ndarray) -> np.ndarray:
        pull = PULL * (w - np.where(is_own, w[parent], prior))
        return x.T @ (cost * (1 / (1 + np.exp(-x @ w)) - y)) + pull - np.bincount(parent, pull * is_own, len(keys))

    fitted: defaultdict[str, dict[str, float]] = defaultdict(dict)
    bounds = np.array([SIDES[side_of[name]] for _, name in keys]).T
    for (rule, name), weight in zip(keys, _descend(gradient, prior, *bounds), strict=True):
        fitted[f"by_rule.{rule}" if rule else side_of[name]][name] = weight
    return fitted


def fit_culprits(cases: list[Case]) -> dict[str, float]:
    """Among the suspects of one check, the planted number should have the highest score."""
    groups = [case.suspects for case in cases if len(case.suspects) > 1 and any(one[0] for one in case.suspects)]
    x = np.array([[signs[name] for name in PRIORS["culprit"]] for group in groups for _, signs in group], float)
    y = np.array([is_planted for group in groups for is_planted, _ in group], float)
    member = np.repeat(np.arange(len(groups)), list(map(len, groups)))

    def gradient(w: np.ndarray) -> np.ndarray:
        odds = np.exp(x @ w)
        return x.T @ (odds / np.bincount(member, odds)[member] - y) + PULL * (w - prior)

    prior = np.array(list(PRIORS["culprit"].values()))
    return dict(zip(PRIORS["culprit"], _descend(gradient, prior, -np.inf, np.inf), strict=True))


def _descend(gradient, prior: np.ndarray, low, high) -> np.ndarray:
    """Adam, within bounds."""
    w, mean, square = prior.copy(), 0, 0
    for step in range(1, 1501):
        slope = gradient(w)
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        w = np.clip(w - 0.05 * (1 - step / 1501) * mean / (np.sqrt(square) + 1e-9), low, high)
    return w


def write(cases: list[Case]) -> None:
    lines = ["# benchmarks/accuracy/fit.py writes this file. weights.py says how it is read."]
    lines += [f"{name} = {PRIORS[name]}" for name in ("error", "warning")]
    for side, table in (fit_witnesses(cases) | {"culprit": fit_culprits(cases)}).items():
        lines += ["", f"[{side}]", *(f"{name} = {round(float(weight), 2) + 0}" for name, weight in table.items())]
    weights.PATH.write_text("\n".join(lines) + "\n", "utf-8")
