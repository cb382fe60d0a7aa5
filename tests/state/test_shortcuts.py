"""The parser and the gate skip work where it cannot matter. Each shortcut must give what the long way gives."""

import re
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from swarm.roles.extractor import extract
from swarm.state.document import Document, Piece, Placement, Span, Unit
from swarm.state.facts import Refusal
from swarm.state.gate import Gate, Site, Writer
from swarm.state.text.quantities import prose
from swarm.state.text.quantities.lookalikes import lookalikes
from swarm.state.work import ExtractInput

WORDS = """1 3 12 31 2023 555 1234 .5 one Two twenty first half third quarter a dozen million months weeks ended of and
    May Sept. jan fiscal FY year Q3 2H Note pp. § ' ( ) [ ] + - / : . , http://a Main Street last yoy
    年 月 二〇二三 三 十 分之 百 第 表 号"""
PIECES = st.tuples(st.sampled_from(WORDS.split()), st.sampled_from(["", " ", "-"])).map("".join)
TEXTS = st.lists(PIECES, max_size=6).map("".join)


@given(TEXTS)
@settings(max_examples=1000, deadline=None)
def test_no_match_lies_where_the_parser_does_not_look(text):
    masked, known, patterns = bytearray(len(text)), lookalikes("en"), prose._patterns("en")
    for group in known.groups.values():
        for found in (found for pattern in group.patterns for found in re.finditer(pattern, text)):
            masked[found.start() : found.end()] = b"\1" * len(found[0])
    assert known.mask(text) == masked
    assert all(patterns.starts.match(text, at) for at in range(len(text)) if patterns.numeral.match(text, at))


def test_a_number_that_was_admitted_takes_a_new_label_but_no_new_value():
    text = "Revenue was $4.2 million in 2023."
    unit, placement = Unit(text=text, pieces=(Piece("body", Span(0, len(text))),)), Placement("u", (0,))
    sites = [Site("S1", Document(title=None, text=text, units={"u": unit}, placements=(placement,)), placement)]
    [found], writer = extract(ExtractInput(unit=unit)).candidates, Writer("extractor", "job", "")
    [sighting] = Gate(unit, sites, writer).admit([found], {})[0][0]

    def judged(**changes):
        label = replace(found, claim=replace(sighting.claim, **changes))
        return Gate(unit, sites, writer, {found.span: sighting}).admit([label], {})

    assert judged(subject="sales")[0][0][0].claim.meaning.measure.text == "sales"
    for changes in ({"value": Decimal(5)}, {"step": Decimal(1)}, {"unit": "EUR"}, {"bound": "about"}):
        assert [item.reason for item in judged(**changes)[1]] == [Refusal.VALUE]
