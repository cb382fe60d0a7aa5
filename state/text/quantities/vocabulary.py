"""The scales, units and currencies of one language, as tables and patterns."""

from functools import cache, cached_property

from swarm.state.lang import LETTER, any_of, lexicon
from swarm.state.lang.forms import has_han
from swarm.state.text import currencies

RATIO_UNITS = ("%", "pp", "bps")
DURATIONS = frozenset(lexicon("numbers").groups("durations"))
COUNTERS = lexicon("numbers").words("counters")
ALPHA = f"A-Z{LETTER}À-ÖØ-Þ"  # For use in a class, where case matters.


class Vocabulary:
    def __init__(self, language: str) -> None:
        self.words = words = lexicon("numbers", language)
        self.scales = self.powers("scales")
        self.all_scales = self.powers("short_scales") | self.scales
        self.money_scales = self.powers("money_scales")
        self.ratios = words.spellings("ratios")
        self.currencies = words.spellings("currencies")
        self.signs = {code: code for code in sorted(currencies.CODES)} | words.spellings("signs")
        self.signs_before = self.signs | words.spellings("signs_before")
        self.letters = words.spellings("letters")
        own = {word: word for word in sorted(words.words("counters") | words.words("own_units"))}
        self.units = self.ratios | words.spellings("durations") | words.spellings("measures") | self.currencies | own

    def powers(self, key: str) -> dict[str, int]:
        return {word: int(power) for word, power in self.words.spellings(key).items()}

    @cached_property
    def spaced_scales(self) -> str:
        return any_of(word for word in self.scales if not has_han(word))

    @cached_property
    def scaled_signs(self) -> dict[str, tuple[str, int]]:
        """A currency with its scale in one word, such as MSEK, k€, SEKm or mkr: the unit and the power of ten."""
        signs = {sign: unit for sign, unit in self.signs.items() if sign in currencies.CODES or sign in "€ £ $ kr kr."}
        before = {
            a + sign: (unit, n) for a, n in self.powers("scale_before_code").items() for sign, unit in signs.items()
        }
        after = {code + z: (code, self.powers_after[z]) for code in currencies.CODES for z in self.powers_after}
        return {word: found for word, found in (before | after).items() if word not in self.signs}

    @cached_property
    def powers_after(self) -> dict[str, int]:
        return {
            word: power for word, power in (self.money_scales | self.powers("short_scales")).items() if len(word) < 3
        }

    @cached_property
    def scaled_sign(self) -> str:
        """What may be one of `scaled_signs`."""
        code = self.words.source("codes")
        return rf"(?:{self.words.source('scale_before_code')}(?:{code}|[€£$]|kr\b)|{code}{any_of(self.powers_after)})"

    def local_scales(self, unit: str | None) -> dict[str, int]:
        """The scales that go with one currency, as "Cr" does with rupees."""
        return self._local_scales.get(unit or "", {})

    @cached_property
    def local_words(self) -> set[str]:
        return {word.rstrip(".") for scales in self._local_scales.values() for word in scales}

    @cached_property
    def _local_scales(self) -> dict[str, dict[str, int]]:
        groups = self.words.groups("shared_currencies")
        found = {unit: self.powers(f"scales_of_{unit}") for unit in ("BRL", "INR", "JPY", "krone")}
        found |= dict.fromkeys(groups["krone"], found["krone"])
        return found | {"rupee": found["INR"], "¥": found["JPY"]}


vocabulary = cache(Vocabulary)
