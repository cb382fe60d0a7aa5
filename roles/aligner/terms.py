"""A label as a set of terms, so that wordings which may mean one thing look alike. Only a model says that they do."""

import re
from functools import lru_cache

from swarm.state.folding import HAN, any_of, listed, spellings
from swarm.state.labels import normalise
from swarm.state.quantities.english import FUNCTION_WORDS

Terms = frozenset[str]

_SYNONYMS = spellings({
    "revenue": "revenues turnover sales net_sales net_revenue net_revenues sales_revenue top_line",
    "employee": """employees headcount head_count staff workforce personnel workers people_employed employed_people
        number_of_employees employee_count""",
    "income": "profit profits earnings",
    "net income": "profit_after_tax profit_for_year after_tax_profit bottom_line",
    "operating income": "income_from_operations profit_from_operations operating_result",
    "expense": "cost costs expenses expenditure expenditures spending spend outlays",
    "capital expense": "capex",
    "operating expense": "opex",
    "research development": "r_and_d",
    "selling general administrative": "sg_and_a",
    "income per share": "eps",
    "gross domestic product": "gdp",
    "debt": "borrowings",
    "customer": "clients",
    "store": "shops outlets",
    "inventory": "inventories",
    "shareholder": "stockholders stockholder",
    "production": "output",
    "cash": "net_cash",
})  # fmt: skip
_HAN_SYNONYMS = spellings({
    "营业收入": "营收 营业额 销售收入 销售额 营业总收入 总营收 总收入",
    "净利润": "净利 纯利 纯利润 税后利润",
    "员工": "员工人数 员工总数 员工数量 职工 职工人数 职工总数 雇员 雇员人数 在职员工",
    "研发费用": "研发支出 研发开支 研发经费",
    "生产总值": "国内生产总值 地区生产总值",
    "总资产": "资产总额 资产总计",
    "总负债": "负债总额 负债合计",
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
    rest = _WORDING.sub(lambda found: _SYNONYMS[found[0]], _HAN_RUN.sub(" ", text))
    words = [word.removesuffix("s") if len(word) > 3 else word for word in rest.split() if word not in _FILLER]
    return frozenset(words + [run[n : n + 2] for run in runs for n in range(max(1, len(run) - 1))])


def extends(a: Terms, b: Terms) -> bool:
    """Whether one says all that the other does, and nothing that makes it another kind of figure."""
    return bool(a and b) and (a <= b or b <= a) and _DERIVED.isdisjoint(a ^ b)


def may_be_synonyms(a: Terms, b: Terms) -> bool:
    """For words that no list here knows. Labels that share a word are more often siblings, as two regions are."""
    return a.isdisjoint(b) and _DERIVED.isdisjoint(a | b) and (_MEASURES.isdisjoint(a) or _MEASURES.isdisjoint(b))
