"""The prompt about shortlisted numbers, and the checks that follow from the model's reply.

The model only says which figures a number repeats or follows from. Code works out the value, compares it, names the
witnesses and words the message.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from math import log
from typing import Annotated, Literal

import msgspec

from swarm.config.models import Language
from swarm.roles.aligner.disputes import KINDS, is_cut_short, mends_of, of_values
from swarm.roles.aligner.figures import AlignerFigure, as_stated
from swarm.roles.aligner.linker.features import same_period
from swarm.roles.aligner.linker.line_index import line_of
from swarm.roles.aligner.linker.options import NEAR, SCALED, Form, Option, are_alike, scales_of
from swarm.roles.aligner.linker.words import name_in
from swarm.roles.aligner.messages import against_link
from swarm.roles.aligner.sentences import marked
from swarm.roles.models.prompts import Ask
from swarm.state.checks import BY_MODEL, Check, failed
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Place, Sighting
from swarm.state.interval import Interval, significant_digits
from swarm.state.phrases import one_line
from swarm.state.store import reading_order
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import RATIO_UNITS

MAX_NUMBERS, MAX_TERMS = 32, 8
TOKENS_PER_LINK = 45
_LABEL = 120  # Characters.
_FORMS: dict[str, Form] = {"same": "cell", **{form: form for form in ("difference", "growth", "share", "sum", "ratio")}}

Group = Sequence[Sighting]  # A number, and then what it may mean.


class _Link(msgspec.Struct, frozen=True):
    id: str = ""
    kind: str | None = None
    of: tuple[str, ...] | str | None = None


class Links(msgspec.Struct, frozen=True):
    links: tuple[_Link, ...]


class _LinkOnWire(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^N[0-9]{1,3}$")]
    kind: Literal["none", "same", "difference", "growth", "share", "sum", "ratio"]
    of: Annotated[list[Annotated[str, msgspec.Meta(pattern=r"^C[0-9]{1,4}$")]], msgspec.Meta(max_length=MAX_TERMS)]


class _LinksOnWire(msgspec.Struct):
    links: Annotated[list[_LinkOnWire], msgspec.Meta(max_length=MAX_NUMBERS)]


class Linking:
    """One call. `contexts` has the headings and captions of each unit."""

    def __init__(self, groups: Sequence[Group], contexts: Mapping[str, tuple[str, ...]]) -> None:
        self._contexts = contexts
        self._numbers = _named("N", {group[0].evidence.place: group[0] for group in groups})
        self._offered = _named("C", {one.evidence.place: one for group in groups for one in group[1:]})

    def ask(self, language: Language) -> Ask:
        tables = {name: one for name, one in self._offered.items() if one.cell}
        variables = {
            "tables": [self._table(list(cells)) for _, cells in groupby(tables.items(), lambda item: item[1].unit)],
            "others": self._sentences({name: one for name, one in self._offered.items() if not one.cell}),
            "sentences": self._sentences(self._numbers),
            "numbers": {name: one_line(one.evidence.text) for name, one in self._numbers.items()},
        }
        cap = TOKENS_PER_LINK * (len(self._numbers) + 2)
        return Ask(
            prompt="links",
            language=language,
            variables=variables,
            reply=Links,
            wire=_LinksOnWire,
            max_output_tokens=cap,
        )

    def checks(self, reply: Links, dictionary: Dictionary) -> Iterator[tuple[Check, list[Place]]]:
        """Each with the places of its figures. A link that is not of the kind asked for gives none."""
        for name, link in {link.id.strip().upper(): link for link in reversed(reply.links)}.items():
            names = [one.strip().upper() for one in ([link.of] if isinstance(link.of, str) else link.of or ())]
            form = _FORMS.get((link.kind or "").strip().lower())
            if not (form and name in self._numbers and self._offered.keys() >= set(names)):
                continue
            sightings = as_stated([self._numbers[name], *(self._offered[one] for one in names)])
            places = [sighting.evidence.place for sighting in sightings]
            counts = {"cell": [1], "sum": range(2, MAX_TERMS + 1)}.get(form, [2])
            if len(names) in counts and len(set(places)) == len(places):
                said, *terms = (AlignerFigure(index, one, one.claim) for index, one in enumerate(sightings))
                if check := self._check(said, form, terms, dictionary):
                    yield msgspec.structs.replace(check, rule=BY_MODEL), places

    def _check(
        self, said: AlignerFigure, form: Form, terms: list[AlignerFigure], dictionary: Dictionary
    ) -> Check | None:
        option = self._option(said, form, terms, dictionary)
        if not (option and said.claim.value and (ratio := option.value.value / abs(said.claim.value))):
            return None
        quote, figures = name_in(said.sighting.evidence.quote), range(len(terms) + 1)
        if _fits(said, option):
            # A model that looks for equal values will find some, and few digits are equal by chance.
            is_telling = significant_digits(said.claim) + 2 * bool(option.line.terms & quote) > 2
            is_exact = said.claim.bound in (None, "about")
            return Check(kind=KINDS[form], passed=True, figures=tuple(figures)) if is_telling and is_exact else None
        if not 1 / NEAR < ratio < NEAR or is_cut_short(said.claim, option.value):
            return None
        rivals, named = list(self._rivals(said, dictionary)), option.line.terms & quote
        if form == "cell" and any(_is_named_better(other, option, quote) for other in rivals):
            return None
        timely = same_period(said.period, option.period)
        equals = [other for other in rivals if other.line.terms & quote >= named]
        is_borne_out = any(same_period(said.period, one.period) >= timely and _fits(said, one) for one in equals)
        witnesses = {
            **of_values(said.claim, option.value),
            "by_model": 1,
            "names_the_row": bool(option.line.label) and option.line.label <= quote,
            "row_unsure": not named,
            "period_unsure": timely < -1 and any(same_period(said.period, one.period) > 0 for one in equals),
            "fits_another": is_borne_out * max(0, significant_digits(said.claim) - 2),
            "worked_out": form != "cell",
        }
        message, mends = against_link(said, option), mends_of(said, option)
        return failed(KINDS[form], figures, message, witnesses, stated=said.index, mends=mends)

    def _option(
        self, said: AlignerFigure, form: Form, terms: list[AlignerFigure], dictionary: Dictionary
    ) -> Option | None:
        """None if the units rule it out."""
        claim, first = said.claim, terms[0].claim
        if form in SCALED:
            is_possible = all(are_alike(claim, term.claim) for term in terms)
        else:
            is_possible = claim.unit == "%" if form != "ratio" else claim.unit not in RATIO_UNITS
            is_possible &= first.unit == terms[1].claim.unit or not (first.unit and terms[1].claim.unit)
        if not is_possible or not all(term.claim.value for term in terms):
            return None
        line = line_of(terms[:1], self._contexts.get(terms[0].sighting.unit, ()), dictionary)
        scales = scales_of(said, line) if form in SCALED and terms[0].in_table else (1,)
        options = [Option(line, form, tuple(terms), Decimal(str(scale))) for scale in scales]
        return min(options, key=lambda one: abs(log((one.value.value or 1) / (abs(claim.value) or 1))))

    def _rivals(self, said: AlignerFigure, dictionary: Dictionary) -> Iterator[Option]:
        """Each offered figure that it could repeat."""
        for one in as_stated(self._offered.values()):
            option = self._option(said, "cell", [AlignerFigure(0, one, one.claim)], dictionary)
            if option and one.evidence.place != said.sighting.evidence.place:
                yield option

    def _table(self, cells: list[tuple[str, Sighting]]) -> dict[str, object]:
        rows: defaultdict[str, list[str]] = defaultdict(list)
        for name, cell in cells:
            meaning = cell.claim.meaning
            path = meaning.texts("section", "row") or meaning.path
            column = [*meaning.texts("column", "qualifier"), *meaning.basis, str(meaning.stated_period or "")]
            shown = f"[{name}] {one_line(', '.join(filter(None, column)))[-_LABEL:]} = {one_line(cell.evidence.text)}"
            rows[one_line(": ".join(path))[-_LABEL:]].append(shown.replace("  ", " "))
        first = cells[0][1]
        titles = *self._contexts.get(first.unit, ())[-2:], *(context.text for context in first.evidence.context)
        return {"title": " > ".join(one_line(title)[: 2 * _LABEL] for title in titles), "rows": rows}

    def _sentences(self, named: Mapping[str, Sighting]) -> list[dict[str, str]]:
        shown = []
        for (unit, quote), found in groupby(named.items(), lambda item: (item[1].unit, item[1].evidence.quote)):
            heading = one_line("".join(self._contexts.get(unit, ())[-1:]))[:_LABEL]
            shown.append({"heading": heading, "text": marked(quote, {name: one.evidence.text for name, one in found})})
        return shown


def _named(letter: str, sightings: Mapping[Place, Sighting]) -> dict[str, Sighting]:
    return {f"{letter}{n}": sightings[place] for n, place in enumerate(sorted(sightings, key=reading_order), 1)}


def _fits(said: AlignerFigure, option: Option) -> bool:
    return abs(Interval.of(said.claim)).meets(option.value)


def _is_named_better(other: Option, chosen: Option, said: Terms) -> bool:
    """Whether the sentence has more words of this cell of the same table, and lacks none that it has of the chosen."""
    ours, theirs = chosen.line.terms, other.line.terms
    return other.line.table == chosen.line.table and theirs & said > ours & said and theirs - said < ours - said
