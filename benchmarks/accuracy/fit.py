"""Fit the linker's trees and the witnesses' weights on published reports, and write both into the package.

Each PATH is a folder of reports or a .jsonl file. Every third report of each is set aside. The weights are fitted on
links from trees that have not seen the report, or they would trust the linker more than new reports bear out.
It needs the `fit` extra.
"""

import argparse
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, count
from pathlib import Path

import fit_links
import fit_weights
import msgspec
from command import is_set_aside
from reports import drafts, sources_in

from swarm.roles.aligner.linker import trees

FOLDS = 3
SHIPPED = trees.PATH
Source = tuple[str, bytes]


def use_trees(path: Path) -> None:
    trees.PATH = path
    trees.fitted_trees.cache_clear()


def _candidates(source: Source, cache: Path) -> dict[str, fit_links.Table | None]:
    return fit_links.candidates_of(drafts(*source, cache)[0])


def _doubts(index: int, source: Source, cache: Path) -> dict[str, fit_links.Table | None]:
    use_trees(cache / f"fold-{index % FOLDS}.json")
    return {"doubt": fit_links.doubts_of(drafts(*source, cache)[0])}


def _cases(index: int, source: Source, cache: Path, real: set[tuple[str, str]]) -> list[fit_weights.Case]:
    use_trees(cache / f"fold-{index % FOLDS}.json")
    return fit_weights.cases_of(drafts(*source, cache), real)


def _write_trees(tables: list[dict[str, fit_links.Table | None]], cache: Path, fitted: dict[Path, dict]) -> None:
    """Into the package, and for each fold without its reports."""
    for fold, path in [*((n, cache / f"fold-{n}.json") for n in range(FOLDS)), (None, SHIPPED)]:
        own = fitted.setdefault(path, {"doubt": trees.Trees([], 0, [])})
        for name in tables[0]:
            own[name] = fit_links.fit(name, [t[name] for n, t in enumerate(tables) if t[name] and n % FOLDS != fold])
        path.write_bytes(msgspec.json.encode(own) + b"\n")


def _each(work: Callable, *arguments: Iterable) -> list:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, *arguments))


def fit_trees(sources: list[Source], cache: Path) -> None:
    fitted: dict[Path, dict] = {}
    _write_trees(_each(partial(_candidates, cache=cache), sources), cache, fitted)
    _write_trees(_each(partial(_doubts, cache=cache), count(), sources), cache, fitted)


def fit_witnesses(sources: list[Source], cache: Path, real: set[tuple[str, str]]) -> list[fit_weights.Case]:
    cases = list(chain.from_iterable(_each(partial(_cases, cache=cache, real=real), count(), sources)))
    (cache / "cases.pickle").write_bytes(pickle.dumps(cases))
    fit_weights.write(cases + fit_weights.example_cases())
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--real", type=Path, help="real mistakes: on each line a file's name, a tab and a number")
    parser.add_argument("--cache", type=Path, help="a folder that keeps what was read and planted, and every case")
    parser.add_argument("--only", choices=("trees", "weights"), help="the weights need the cache of a fit of the trees")
    options = parser.parse_args()
    sources = [one for path in options.paths for n, one in enumerate(sources_in(path)) if not is_set_aside(n)]
    lines = options.real.read_text("utf-8").splitlines() if options.real else []
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        if options.only != "weights":
            fit_trees(sources, cache)
        if options.only != "trees":
            cases = fit_witnesses(sources, cache, {tuple(line.split("\t")[:2]) for line in lines})
            print(Counter("finds" if case.is_mistake else "alarms" for case in cases))


if __name__ == "__main__":
    main()
