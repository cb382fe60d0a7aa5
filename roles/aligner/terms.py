"""A label as a set of terms, so that wordings which may mean one thing look alike. Only a model says that they do."""

import re
from functools import lru_cache

from swarm.state.dictionary import BUILT_IN
from swarm.state.text.folding import HAN, any_of, han_pairs, has_han, listed, spellings
from swarm.state.text.labels import Terms
from swarm.state.text.quantities.english import FUNCTION_WORDS
from swarm.state.text.tokens import normalise


def _spelled(*, han: bool) -> dict[str, str]:
    """The dictionary's names in one language, each with the first of its entry."""
    entries = ([normalise(name) for name in entry.names if has_han(name) == han] for entry in BUILT_IN)
    return {name: names[0] for names in entries for name in names[1:]}


# Beyond the dictionary's names, which code alone may trust, these are wordings that only may mean one thing.
_SYNONYMS = _spelled(han=False) | spellings({
    "revenue": "revenues net_revenues top_line",
    "employee": "head_count personnel workers people_employed employed_people number_of_employees employee_count",
    "income": "profit profits earnings",
    "net income": "after_tax_profit bottom_line",
    "operating income": "operating_result",
    "expense": "cost costs expenses expenditure expenditures spending spend outlays",
    "operating expense": "opex",
    "income per share": "eps",
    "debt": "borrowings",
    "customer": "clients",
    "store": "shops outlets",
    "inventory": "inventories",
    "shareholder": "stockholders stockholder",
    "production": "output",
    "cash": "net_cash",
})  # fmt: skip
_HAN_SYNONYMS = _spelled(han=True) | spellings({
    "营业收入": "销售额 营业总收入 总营收 总收入",
    "净利润": "纯利 纯利润",
    "员工": "员工数量 职工 职工总数 雇员人数 在职员工",
    "研发费用": "研发支出 研发开支 研发经费",
    "生产总值": "国内生产总值 地区生产总值",
})  # fmt: skip
_WORDING = re.compile(rf"\b{any_of(_SYNONYMS)}\b")
_HAN_WORDING = re.compile(any_of([*_HAN_SYNONYMS, *_HAN_SYNONYMS.values()]))
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_FILLER = re.compile("合计|总计|全年|的")
_TELLING = listed("per not no other before after under over including")
_FILLER = (FUNCTION_WORDS - _TELLING) | listed("total overall consolidated company companys group groups annual")

# With one of these more, a label names another thing, and not the same thing at greater length.
_DERIVED = listed("""change growth increase decrease per percentage % rate ratio margin average other expense tax
    deferred unearned accrued accumulated current non long short gross operating comprehensive 变动 增长 比重 人均""")
# With one of these more, it may name the same thing on another basis.
SCOPES = listed("""excluding including before after under continuing reported statutory basis comparable audited
    unaudited preliminary revised ifr gaap 不含 剔除 扣除 口径""")
CHANGE = listed("change 变动")
_MEASURES = listed("""revenue income loss expense employee customer store debt cash asset liabilitie equity dividend
    inventory production 收入 利润 成本 费用 员工 资产 负债""")


@lru_cache(maxsize=16384)
def terms_of(label: str) -> Terms:
    """Words without their plural, and for Chinese each two neighbouring characters."""
    text = _HAN_WORDING.sub(lambda found: _HAN_SYNONYMS.get(found[0], found[0]), normalise(label))
    runs = _HAN_RUN.findall(_HAN_FILLER.sub("", text))
    rest = _HAN_RUN.sub(" ", text)
    for _ in range(2):  # "Capex" is capital expenditure, and that is a capital expense.
        rest = _WORDING.sub(lambda found: _SYNONYMS[found[0]], rest)
    words = [word.removesuffix("s") if len(word) > 3 else word for word in rest.split() if word not in _FILLER]
    return frozenset(words + [pair for run in runs for pair in han_pairs(run)])


def extends(a: Terms, b: Terms) -> bool:
    """Whether one says all that the other does, and nothing that makes it another kind of figure."""
    return bool(a and b) and (a <= b or b <= a) and _DERIVED.isdisjoint(a ^ b)


def may_be_synonyms(a: Terms, b: Terms) -> bool:
    """For words that no list here knows. Labels that share a word are more often siblings, as two regions are."""
    return a.isdisjoint(b) and _DERIVED.isdisjoint(a | b) and (_MEASURES.isdisjoint(a) or _MEASURES.isdisjoint(b))
