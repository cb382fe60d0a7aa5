"""Fits the linker's trees. Published reports label themselves.

A candidate that a number's value fits is the one that it means. A number that its likeliest candidate does not bear out
is right all the same, and one that was borne out is wrong once it is changed.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np
from reports import Report, mistyped
from sklearn.ensemble import HistGradientBoostingClassifier

from swarm.roles.aligner.figures import as_stated
from swarm.roles.aligner.linker import Linker, doubt, scored
from swarm.roles.aligner.linker.features import Features
from swarm.roles.aligner.linker.links import Links, fitting
from swarm.roles.aligner.linker.trees import Trees
from swarm.state.dictionary import dictionary_with
from swarm.state.interval import Interval, round_step, significant_digits

Table = tuple[list[str], np.ndarray, np.ndarray, np.ndarray]  # The features' names, and rows, labels and weights.

SHORT = 60  # Linked numbers. Each of a report with fewer is changed several times.
# More of these never speaks against a link, or for a mistake, whatever the reports at hand suggest.
RISING = """label_in_clause label_in_lead label_in_subject label_in_sentence label_around label_in_before same_entry
    is_plain option_is_plain same_words in_order sentence_known telling_said telling_nearby naming lead lead_in_table
    same_period row_fits line_fits_run line_fits_sentence column_fits table_fits passage_fits_table shares_cells
    confidence same_basis cell_confidence likeness same_wording same_years same_kind siblings_fit siblings_in_step
    name_weight option_odds option_any option_any_near option_behind option_nearly option_steps option_label_around
    option_naming option_line_fits_sentence option_row_fits option_confidence option_same_period near_agree near_rate
    table_agree table_rate sentence_agree sentence_rate echo_behind echo_nearly option_like_digits option_swapped
    echo_like_digits echo_swapped"""
FALLING = """is_plan turn_in_lead turn_before other_basis has_parts selects label_unsaid clause_unexplained rank rivals
    clause_unknown subject_unexplained tail_unknown head_unknown proper_unknown telling_unsaid said_of_others
    nearby_of_others rivals_in_table telling_said_behind telling_nearby_behind label_around_behind nearer_tables
    sentence_known_behind run_misses run_fits_elsewhere is_taken kinds_differ name_unsaid its_name_unsaid proper_unsaid
    siblings_miss echo_siblings_miss option_fitting option_beyond_chance echo_fitting echo_beyond_chance near_differ
    table_differ sentence_differ"""
SIGNS = dict.fromkeys(RISING.split(), 1) | dict.fromkeys(FALLING.split(), -1)
SIZES = {
    "options": {"max_iter": 250, "max_leaf_nodes": 24, "learning_rate": 0.1},
    "echoes": {"max_iter": 120, "max_leaf_nodes": 20, "learning_rate": 0.12},
    "doubt": {"max_iter": 200, "max_leaf_nodes": 12, "learning_rate": 0.06},
}


def _linker(report: Report) -> Linker:
    job = report.align_input()
    return Linker(as_stated(job.sightings), job.contexts, dictionary_with())


def candidates_of(report: Report) -> dict[str, Table | None]:
    linker = _linker(report)
    found = [one for s in linker.sentences for one in linker.candidates(s) if one.phrase.claim.bound in (None, "about")]
    options = [(one.features, one.fits) for links in found for one in links.options if one.is_shortlisted]
    echoes = [(one.features, one.fits) for links in found for one in links.echoes]
    # A long report has many candidates that are much alike, so each of a short one's counts for more.
    weight = min(5.0, (2000 / (1 + len(options) + len(echoes))) ** 0.5)
    return {"options": _table(options, weight, weight), "echoes": _table(echoes, weight, weight)}


def doubts_of(report: Report) -> Table | None:
    """It needs trees for the candidates."""
    linker, rng = _linker(report), random.Random(report.name)
    found = [(sentence, scored(links)) for sentence in linker.sentences for links in linker.candidates(sentence)]
    all_links, rounds = [links for _, links in found], 4 if len(found) < SHORT else 1
    rows = []
    for at, (sentence, links) in enumerate(found):
        if links.is_disputed:
            rows.append((doubt.features_of(links, all_links, at), False))
        if fitting(links.options) or fitting(links.echoes):
            changed = (one for _ in range(rounds) for one in _changed(links, sentence, linker, rng))
            rows += [(doubt.features_of(one, all_links, at), True) for one in changed]
    return _table(rows, 1 if rounds == 1 else 0.75, 1 if rounds == 1 else 3)


def _changed(links: Links, sentence: list, linker: Linker, rng: random.Random) -> Iterator[Links]:
    """With another value, if it is then held against the right one."""
    claim = links.phrase.claim
    step = round_step(claim) if significant_digits(claim) > 1 else claim.step
    if digits := mistyped(f"{abs(claim.value) / step:.0f}", rng):
        phrase = replace(links.phrase, claim=msgspec.structs.replace(claim, value=int(digits) * step))
        for found in linker.candidates([phrase if one is links.phrase else one for one in sentence], only=phrase):
            if (rival := scored(found).rival) and rival.value.meets(abs(Interval.around(claim.value, claim.step))):
                yield found


def _table(rows: Sequence[tuple[Features, bool]], if_true: float, if_false: float) -> Table | None:
    if not rows:
        return None
    labels = np.array([label for _, label in rows])
    values = np.array([list(features.values()) for features, _ in rows], np.float32)
    return list(rows[0][0]), values, labels, np.where(labels, if_true, if_false)


def fit(name: str, tables: Sequence[Table]) -> Trees:
    names = tables[0][0]
    model = HistGradientBoostingClassifier(
        **SIZES[name], min_samples_leaf=40, l2_regularization=10, max_features=0.35, max_bins=48,
        monotonic_cst=[SIGNS.get(feature, 0) for feature in names], early_stopping=False, random_state=0,
    )  # fmt: skip
    model.fit(*(np.concatenate([table[part] for table in tables]) for part in (1, 2, 3)))
    trees = [_tree(predictor.nodes, 0) for [predictor] in model._predictors]
    return Trees(names, round(float(model._baseline_prediction[0, 0]), 3), trees)


def _tree(nodes: np.ndarray, at: int) -> float | list:
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    branches = (_tree(nodes, node[side]) for side in ("left", "right"))
    # A threshold may be a value that many rows have, so it is rounded up.
    return [int(node["feature_idx"]), round(float(node["num_threshold"]) + 6e-5, 4), *branches]
