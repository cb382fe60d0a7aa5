"""The `calculate` tool. It works in fractions, and rejects ambiguous expressions.

sum     = product {(+ | -) product}
product = signed {(* | /) signed}
signed  = {+ | -} atom [%] [^ signed]
atom    = number | ( sum ) | days( date, date ) | function( sum {, sum} )
"""

import math
from collections.abc import Callable
from datetime import date
from decimal import Context, Decimal, Inexact, Overflow, Underflow
from fractions import Fraction

from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold

MAX_LENGTH = 1000
MAX_DEPTH = 30
MAX_EXPONENT = 100  # Every number is 0, or lies between 10^-100 and 10^100.
EXACT_DIGITS = 110  # A result with more has no end, or as good as none,
ROUNDED_DIGITS = 28  # and is rounded to this many.
_WORKING_DIGITS = 130  # For roots, and for fractions of more than this many bits:
_MAX_BITS = 4000
_LARGEST = 10**MAX_EXPONENT

_DATE = compiled(r"""['"]?([0-9]{4}-[0-9]{2}-[0-9]{2})(?![0-9.])['"]?""")
_NUMBER = compiled(r"(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)(?:e[+-]?[0-9]+)?")
_TOKEN = compiled(rf"{_DATE.pattern}|{_NUMBER.pattern}|[a-z]+|,\s|\S")
_SIGNS = str.maketrans({"×": "*", "÷": "/", "–": "-", "[": "(", "]": ")", "，": ", ", "、": ", ", ";": ", "})
_LISTS: dict[str, Callable[[list[Fraction]], Fraction]] = {
    "min": min,
    "max": max,
    "sum": lambda values: sum(values, Fraction()),
}
_HELP = "Use only numbers with no units, + - * / ^ %, brackets, round, abs, min, max, sum and days."
_RANGE = f"A number is outside the range from 10^-{MAX_EXPONENT} to 10^{MAX_EXPONENT}."


def evaluate(expression: str) -> Decimal:
    """Exact if the result has an end, and otherwise to 28 digits. A ValueError has a sentence for the model."""
    value = _Parser(expression).value()
    context = Context(prec=EXACT_DIGITS)
    result = context.divide(value.numerator, value.denominator)
    if context.flags[Inexact]:
        result = _decimal(value, ROUNDED_DIGITS)
    return Decimal(f"{context.normalize(result):f}")


def operands(expression: str) -> list[Decimal]:
    """The numbers as written, in order, without sign or %. Dates are left out. Raises as `evaluate` does."""
    parser = _Parser(expression)
    parser.value()
    return parser.numbers


class _Parser:
    def __init__(self, expression: str) -> None:
        if len(expression) > MAX_LENGTH:
            raise ValueError(f"The expression has more than {MAX_LENGTH} characters. Work it out in parts.")
        text = fold(expression).text.lower().translate(_SIGNS).replace("**", "^").strip().removesuffix("=")
        self._tokens = ["", *reversed([found[0] for found in _TOKEN.finditer(text)])]  # The next one is last.
        self._depth = 0
        self._grouped: list[str] = []  # The numbers with commas, directly within the innermost brackets.
        self.numbers: list[Decimal] = []

    def value(self) -> Fraction:
        value = self._sum()
        self._expect("")
        return value

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1].strip() in wanted else None

    def _expect(self, wanted: str) -> None:
        if self._take(wanted) is None:
            raise self._unexpected()

    def _unexpected(self) -> ValueError:
        if not (token := self._tokens[-1].strip()):
            return ValueError("The expression ends too early: a number or a closing bracket is missing.")
        if _DATE.fullmatch(token):
            return ValueError("A date can only be used as in days(2023-01-31, 2024-03-01).")
        return ValueError(f"The expression cannot have {token[:20]!r} where it stands. {_HELP}")

    def _sum(self) -> Fraction:
        value = self._product()
        while sign := self._take("+", "-"):
            value = _bounded(value + self._product() if sign == "+" else value - self._product())
        return value

    def _product(self) -> Fraction:
        value = self._signed()
        while sign := self._take("*", "/"):
            value = _bounded(value * (self._signed() if sign == "*" else _power(self._signed(), Fraction(-1))))
        return value

    def _signed(self) -> Fraction:
        if self._depth > MAX_DEPTH:
            raise ValueError(f"The expression is nested more than {MAX_DEPTH} deep. Work it out in parts.")
        self._depth += 1
        factor = 1
        while sign := self._take("+", "-"):
            factor *= -1 if sign == "-" else 1
        value = self._atom()
        if self._take("%"):
            value = _bounded(value / 100)
        if self._take("^"):
            value = _power(value, self._signed())
        self._depth -= 1
        return factor * value

    def _atom(self) -> Fraction:
        if _NUMBER.fullmatch(self._tokens[-1]):
            return self._number(self._tokens.pop())
        name = self._take("round", "abs", "days", *_LISTS)
        self._expect("(")
        outer, self._grouped = self._grouped, []
        value = self._call(name) if name else self._sum()
        self._grouped = outer
        self._expect(")")
        return value

    def _number(self, token: str) -> Fraction:
        if len(token.partition("e")[2]) > 4:
            raise ValueError(_RANGE)
        if "," in token:
            self._grouped.append(token)
        self.numbers.append(Decimal(token.replace(",", "")))
        return _bounded(Fraction(self.numbers[-1]))

    def _call(self, name: str) -> Fraction:
        if name == "days":
            first = self._date()
            self._expect(",")
            return Fraction((self._date() - first).days)
        values, commas = [self._sum()], set()
        while comma := self._take(","):
            commas.add(comma)
            values.append(self._sum())
        if name in _LISTS:
            if self._grouped and (not commas or "," in commas):
                way_out = "Leave out thousands separators, and put a space after each comma."
                raise ValueError(f"In {name}, {self._grouped[0]} could be one number or several. {way_out}")
            return _bounded(_LISTS[name](values))
        if len(values) > (2 if name == "round" else 1):
            raise ValueError(f"{name} was given too many numbers. Write round(x), round(x, places) or abs(x).")
        return _rounded(*values) if name == "round" else abs(values[0])

    def _date(self) -> date:
        if not (found := _DATE.fullmatch(self._tokens[-1])):
            raise ValueError("days takes two dates, as in days(2023-01-31, 2024-03-01).")
        self._tokens.pop()
        try:
            return date.fromisoformat(found[1])
        except ValueError:
            raise ValueError(f"There is no date {found[1]}. Write YEAR-MONTH-DAY.") from None


def _decimal(value: Fraction, digits: int) -> Decimal:
    return Context(prec=digits).divide(value.numerator, value.denominator)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Fraction) -> Fraction:
    if value and not 1 <= abs(value) * _LARGEST <= _LARGEST**2:
        raise ValueError(_RANGE)
    return value if _bits(value) <= _MAX_BITS else Fraction(_decimal(value, _WORKING_DIGITS))


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if not base and exponent < 0:
        raise ValueError("The expression divides by zero.")
    if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _MAX_BITS:
        return _bounded(base**exponent.numerator)
    if base < 0 and exponent.denominator != 1:
        raise ValueError("A negative number cannot be raised to a fractional power.")
    digits = _WORKING_DIGITS + 20  # Rounded off below, so that 8^(1/3) is 2.
    context = Context(prec=digits, Emax=2 * MAX_EXPONENT, Emin=-2 * MAX_EXPONENT, traps=[Overflow, Underflow])
    try:
        result = context.power(_decimal(base, digits), _decimal(exponent, digits))
    except (Overflow, Underflow):
        raise ValueError(_RANGE) from None
    return _bounded(Fraction(Context(prec=_WORKING_DIGITS).plus(result)))


def _rounded(value: Fraction, places: Fraction = Fraction()) -> Fraction:
    """Halves go away from zero, as they do in reports."""
    if places.denominator != 1 or abs(places) > MAX_EXPONENT:
        raise ValueError(f"round takes a whole number of places, from -{MAX_EXPONENT} to {MAX_EXPONENT}.")
    scale = Fraction(10) ** places.numerator
    return (-1 if value < 0 else 1) * math.floor(abs(value) * scale + Fraction(1, 2)) / scale
