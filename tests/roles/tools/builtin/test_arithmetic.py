import operator
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.config.settings import Settings
from swarm.roles.tools.builtin import BuiltIn
from swarm.roles.tools.builtin.arithmetic import evaluate, operands
from swarm.state.tools import ToolOutput

QUICK = settings(max_examples=200, derandomize=True, database=None, deadline=None)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1/3*3", "1"),
        ("2/3", "0.6666666666666666666666666667"),
        ("10 - 4 - 3 + 2*3/4", "4.5"),
        ("-2^2", "-4"),
        ("2^3**2", "512"),
        ("2^-2", "0.25"),
        ("2^200", str(2**200)),
        ("8^(1/3) - 2", "0"),
        ("round((1 + 1/1000000)^1000000, 6)", "2.71828"),
        ("round(((383,285 / 260,174)^(1/4) - 1) * 100, 2)", "10.17"),
        ("1,200 * 15%", "180"),
        ("1.5E3 =", "1500"),
        ("（１，２３４．５－３４．５）×５０％÷２", "300"),
        ("max(100，200)", "200"),
        ("round(2.5) + round(-0.125, 2) + round(1,250, -2)", "1302.87"),
        ("SUM(1,000, 2,000, 3) + min(1,2) + abs(-1,000)", "4004"),
        ("sum((1,000),2)", "1002"),
        ("days(2024-02-01, '2024-03-01') - days(2024-01-02,2024-01-01)", "30"),
        ("-0 * 5", "0"),
    ],
)
def test_results(expression, result):
    assert f"{evaluate(expression):f}" == result


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("", "ends too early"),
        ("(1 + 2", "ends too early"),
        ("1 + 2)", "')'"),
        ("1/(2 - 2)", "divides by zero"),
        ("0^-0.5", "divides by zero"),
        ("(-8)^0.5", "negative"),
        ("4.2 million", "'million'"),
        ("1,5 + 2", "','"),
        ("1 000", "'000'"),
        ("1.000.000", "'.000'"),
        ("10 % 3", "'3'"),
        ("2²", "'²'"),
        ("__import__('os')", "'_'"),
        ("sum(100,200,300)", "one number or several"),
        ("max(1000,200,300)", "one number or several"),
        ("2024-03-01 - 2024-01-01", "days("),
        ("days(2023-02-30, 2024-01-01)", "no date"),
        ("days(1, 2)", "two dates"),
        ("round(1, 0.5)", "whole number"),
        ("abs(1, 2)", "too many"),
        ("9^9^9^9", "range"),
        ("0.5^1e99", "range"),
        ("1e999999999", "range"),
        ("9" * 101, "range"),
        ("(" * 400 + "1" + ")" * 400, "nested"),
        ("1^" * 400 + "1", "nested"),
        ("1+" * 500 + "1", "characters"),
    ],
)
def test_what_is_wrong_or_could_be_read_in_two_ways_is_refused(expression, words):
    with pytest.raises(ValueError, match=r"\.$") as error:
        evaluate(expression)
    assert words in str(error.value)


def test_the_hardest_expressions_of_full_length_have_a_result():
    for term in ("2^.3", "1.1^900", "(7/9)^99", "1^1e99"):
        assert evaluate("+".join([term] * (1000 // (len(term) + 1)))) > 0


def test_operands_are_the_numbers_as_written():
    found = operands("round((1,200.50 - -3) * 15% / days(2023-01-01, 2024-01-01), 2)")
    assert list(map(str, found)) == ["1200.50", "3", "15", "2"]


def joined(parts):
    (left, a, first), sign, (right, b, second) = parts
    if sign == "/":
        return (f"({left})/({right})", a / b, first + second) if b else (left, a, first)
    return f"({left}) {sign} ({right})", OPERATORS[sign](a, b), first + second


NUMBERS = st.decimals(0, 10**7, places=2).map(lambda number: (f"{number:,f}", Fraction(number), [number]))
TREES = st.recursive(NUMBERS, lambda each: st.tuples(each, st.sampled_from("+-*/"), each).map(joined), max_leaves=8)


@QUICK
@given(TREES)
def test_it_agrees_with_fractions(tree):
    text, value, numbers = tree
    assert abs(Fraction(evaluate(text)) - value) <= abs(value) / 10**27
    assert evaluate(f"({text}) * {value.denominator}") == value.numerator
    assert operands(text) == numbers


PIECES = [*"0129.,,+-*/^%(()) e'=０，٣", "round(", "sum(", "days(", "2024-02-29", "000", "1e99", "\ud800"]


@QUICK
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=20))
def test_any_text_gives_a_finite_number_or_a_sentence(text):
    try:
        outcome = evaluate(text)
    except ValueError as error:
        outcome = str(error)
    assert outcome.is_finite() if isinstance(outcome, Decimal) else outcome.encode().endswith(b".")


@pytest.mark.anyio
async def test_the_tool_shows_its_working_and_returns_errors_to_the_model():
    call = BuiltIn(Settings()).call
    assert await call("calculate", {"expression": " 1 /\n 1e7 ="}) == (ToolOutput(text="1 / 1e7 = 0.0000001"), b"")
    output, _ = await call("calculate", {"expression": "1/0"})
    assert output == ToolOutput(text="The expression divides by zero.", is_error=True)
