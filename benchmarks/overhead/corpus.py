"""A made-up report in which each paragraph is one unit, about a site of its own, with four numbers."""

import random
from itertools import product

_SYLLABLES = "al bar cor dun el fen gar hol is kel lor mar nor os pen ros sel tor ul ver wen yar zel bri cal".split()  # noqa: SIM905
_NAMES = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=4)]
_LENGTHS = range(740, 801)  # A longer paragraph would be two units.
_KINDS = ("plant", "terminal", "refinery", "depot", "mill", "laboratory")
_GOODS = ("coatings", "fertiliser", "packaging", "cement", "adhesives", "glass", "timber", "cable")
_FIGURES = (
    (
        "Revenue at the {site} was ${a:.1f} million in {year}, helped by firm demand for {goods} in nearby markets.",
        "In {year}, the {site} generated sales of €{a:.1f} million, most of it under long contracts for {goods}.",
    ),
    (
        "Operating costs at the {site} rose {b:.1f}% as energy and freight became dearer during the winter.",
        "Maintenance spending at the {site} fell {b:.1f}% once the overhaul of the older line was complete.",
    ),
    (
        "The {site} employed {c:,} people at the end of {year}, many of them recruited from local colleges.",
        "Despite a shortage of drivers, the {site} served {c:,} customers in {year} and kept its delivery promises.",
    ),
    (
        "With the second shift in place, some {d:,} tonnes of {goods} left the {site} by rail and by road.",
        "Storage for a further {d:,} tonnes of {goods} is what the managers of the {site} have asked the board for.",
    ),
)
_REMARKS = (
    "The board approved a new supply agreement for the {site} after a review of its {goods} business.",
    "A fire in the loading area of the {site} halted shipments briefly, and nobody was hurt.",
    "Regulators renewed the permit of the {site} on the condition that waste water is treated on the premises.",
    "Management believes that the {site} is well placed to benefit from the recovery in construction.",
    "Talks with the union at the {site} ended in a settlement that covers pay, training and shift patterns.",
    "Competition from imported {goods} remained intense, although buyers valued the shorter lead times.",
    "The {site} moved its purchasing to the shared service centre, which simplified dealings with suppliers.",
)


def report(units: int, seed: int = 0) -> str:
    rng, parts = random.Random(seed), ["# Review of operations"]
    for name in rng.sample(_NAMES, units):
        site, text = f"{name} {rng.choice(_KINDS)}", ""
        while len(text) not in _LENGTHS:
            text = _paragraph(rng, site)
        parts += [f"## {site}", text]
    return "\n\n".join(parts) + "\n"


def _paragraph(rng: random.Random, site: str) -> str:
    sentences = [*map(rng.choice, _FIGURES), *rng.sample(_REMARKS, 3)]
    sentences.insert(2, sentences.pop())
    numbers = {"a": rng.uniform(5, 900), "b": rng.uniform(1, 30), "c": rng.randrange(2100, 9000)}
    words = {"site": site, "goods": rng.choice(_GOODS), "year": rng.randrange(2019, 2026)}
    return " ".join(sentences).format(**numbers, **words, d=rng.randrange(10_000, 900_000))
