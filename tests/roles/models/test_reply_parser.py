"""Whatever a model sends is decoded or refused."""

import json

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.models.replies import parse
from swarm.state.calls import BadReply


class Item(msgspec.Struct):
    quote: str


class Items(msgspec.Struct):
    items: list[Item]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(alphabet="{}[]\",:\\'`<>/ \nitemsquothnk1\ud800"))
def test_any_text_gives_a_struct_or_a_bad_reply(text):
    try:
        assert isinstance(parse(text, Items), Items)
    except BadReply as error:
        assert str(error)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(alphabet="ab 1.,净", min_size=1), min_size=1, max_size=4), st.data())
def test_a_reply_that_is_cut_off_never_gives_a_half_written_item(quotes, data):
    whole = json.dumps({"items": [{"quote": quote} for quote in quotes]}, ensure_ascii=False)
    try:
        found = [item.quote.strip() for item in parse(whole[: data.draw(st.integers(0, len(whole)))], Items).items]
    except BadReply:
        found = []
    assert found == [quote.strip() for quote in quotes[: len(found)]]
