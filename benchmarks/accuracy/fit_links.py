"""Fits the linker's trees. In a published report, an option that a number's value fits is the one that it means."""

from collections.abc import Sequence

import numpy as np
from reports import Report
from sklearn.ensemble import HistGradientBoostingClassifier

from swarm.roles.aligner.linker import candidates_in
from swarm.roles.aligner.linker.trees import Trees
from swarm.roles.aligner.mentions import as_stated
from swarm.state.dictionary import dictionary_with

Table = tuple[list[str], np.ndarray, np.ndarray]  # The features' names, a row for each option, and whether it fits.
UNUSED = {"same_way"}  # A wrong word for the direction must not cost a number its link.


def options_of(report: Report) -> Table | None:
    job = report.align_input()
    found = [
        one
        for links in candidates_in(as_stated(job.sightings), job.contexts, dictionary_with())
        for one in links.ranked
        if one.is_shortlisted and links.phrase.claim.bound in (None, "about")
    ]
    names = [name for name in found[0].features if name not in UNUSED] if found else []
    rows = np.array([[one.features[name] for name in names] for one in found], np.float32)
    return (names, rows, np.array([one.option.fits for one in found])) if found else None


def fit(tables: Sequence[Table]) -> Trees:
    model = HistGradientBoostingClassifier(
        max_iter=250, learning_rate=0.1, max_leaf_nodes=24, min_samples_leaf=40, l2_regularization=10,
        max_features=0.4, early_stopping=False, random_state=0,
    )  # fmt: skip
    # A long report has many options that are much alike, so each of a short one's counts for more.
    counts = np.concatenate([np.full(len(fits), min(5.0, (2000 / len(fits)) ** 0.5)) for *_, fits in tables])
    model.fit(np.concatenate([rows for _, rows, _ in tables]), np.concatenate([fits for *_, fits in tables]), counts)
    trees = [_tree(predictor.nodes, 0) for [predictor] in model._predictors]
    return Trees(tables[0][0], round(float(model._baseline_prediction[0, 0]), 3), trees)


def _tree(nodes: np.ndarray, at: int) -> float | list:
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    branches = (_tree(nodes, node[side]) for side in ("left", "right"))
    return [int(node["feature_idx"]), round(float(node["num_threshold"]), 4), *branches]
