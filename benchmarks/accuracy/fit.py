"""Fit the linker's trees and the witnesses' weights on published reports, and write both into the package.

Each PATH is a folder of reports or a .jsonl file. Every third report of each is set aside. The weights are fitted on
links from trees that have not seen the report, or they would trust the linker more than new reports bear out.
It needs the `fit` extra.
"""

import argparse
import pickle
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import fit_links
import fit_weights
import msgspec
from reports import drafts, is_set_aside, sources_in

from swarm.roles.aligner.linker import trees

FOLDS = 3
Source = tuple[str, bytes]


def use_trees(path: Path) -> None:
    trees.PATH = path
    trees.fitted_trees.cache_clear()


def _options(source: Source, cache: Path) -> fit_links.Table | None:
    return fit_links.options_of(drafts(*source, cache)[0])


def _cases(index: int, source: Source, cache: Path, real: set[tuple[str, str]]) -> list[fit_weights.Case]:
    use_trees(cache / f"fold-{index % FOLDS}.json")
    return fit_weights.cases_of(drafts(*source, cache), real)


def fit(sources: list[Source], cache: Path, real: set[tuple[str, str]]) -> list[fit_weights.Case]:
    with ProcessPoolExecutor() as pool:
        tables = list(pool.map(partial(_options, cache=cache), sources))
    for fold, path in [*((n, cache / f"fold-{n}.json") for n in range(FOLDS)), (None, trees.PATH)]:
        seen = [table for index, table in enumerate(tables) if table and index % FOLDS != fold]
        path.write_bytes(msgspec.json.encode(fit_links.fit(seen)) + b"\n")
    with ProcessPoolExecutor() as pool:
        each = pool.map(partial(_cases, cache=cache, real=real), range(len(sources)), sources)
        cases = [case for found in each for case in found]
    (cache / "cases.pickle").write_bytes(pickle.dumps(cases))
    fit_weights.write(cases + fit_weights.example_cases())
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--real", type=Path, help="real mistakes: on each line a file's name, a tab and a number")
    parser.add_argument("--cache", type=Path, help="a folder that keeps what was read and planted, and every case")
    options = parser.parse_args()
    sources = [one for path in options.paths for n, one in enumerate(sources_in(path)) if not is_set_aside(n)]
    lines = options.real.read_text("utf-8").splitlines() if options.real else []
    with tempfile.TemporaryDirectory() as scratch:
        cases = fit(sources, options.cache or Path(scratch), {tuple(line.split("\t")[:2]) for line in lines})
    print(Counter("finds" if case.is_mistake else "alarms" for case in cases))


if __name__ == "__main__":
    main()
