"""The field dictionary: the names that one measure goes by. Every role looks labels up in the same one.

Two aliases are one thing only across places that each use just one of them. A statement that has both "net sales"
and "revenue" means two things by them, so whoever compares by an entry must look out for that.
"""

from collections.abc import Iterable
from functools import lru_cache

import msgspec

from swarm.state.facts import Claim
from swarm.state.text.currencies import is_currency
from swarm.state.text.folding import name_groups
from swarm.state.text.labels import Terms, terms_of

MONEY = "money"  # As an entry's unit: any currency.


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    aliases: tuple[str, ...] = ()
    unit: str | None = None
    basis: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    def fits_unit(self, unit: str | None) -> bool:
        """A table often leaves its unit unsaid."""
        if self.unit == MONEY:
            return unit is None or is_currency(unit)
        return self.unit is None or unit == self.unit or (unit is None and self.unit != "%")


def _entries(unit: str | None, table: str) -> list[Entry]:
    return [Entry(name=name, aliases=tuple(aliases), unit=unit) for name, *aliases in name_groups(table)]


# For each measure, its English names and then its Chinese ones.
BUILT_IN = (
    *_entries(
        MONEY,
        """revenue, net sales, net revenue, sales, turnover, sales revenue, operating revenue,
            营业收入, 营收, 营业额, 销售收入;
        cost of sales, cost of revenue, cost of goods sold, COGS, 营业成本;
        gross profit, 毛利, 毛利润;
        operating income, operating profit, income from operations, profit from operations, 营业利润;
        income before taxes, income before income taxes, profit before tax, profit before taxation, pretax income,
            pre-tax profit, 利润总额;
        income tax expense, provision for income taxes, 所得税费用;
        net income, net profit, net earnings, profit for the year, profit after tax, 净利润, 净利, 税后利润;
        diluted earnings per share, diluted EPS, diluted net income per share, 稀释每股收益;
        basic earnings per share, basic EPS, basic net income per share, 基本每股收益;
        research and development, R&D, research and development expense, R&D expense, 研发费用;
        selling general and administrative, SG&A, selling general and administrative expense, SG&A expense;
        capital expenditure, capex, capital spending, 资本支出, 资本开支;
        operating cash flow, net cash provided by operating activities, net cash from operating activities,
            cash flow from operations, 经营活动产生的现金流量净额;
        total assets, 总资产, 资产总额, 资产总计;
        total liabilities, 总负债, 负债总额, 负债合计;
        shareholders' equity, stockholders' equity, 股东权益, 所有者权益;
        inventory, 存货;
        gross domestic product, GDP, 国内生产总值""",
    ),
    *_entries("%", "gross margin, gross profit margin, 毛利率; operating margin, 营业利润率; net margin, 净利率"),
    *_entries(None, "employees, headcount, staff, workforce, 员工, 员工人数, 员工总数, 职工人数, 雇员"),
)
# By their entries' names: each margin's part and its whole.
MARGINS = {
    "gross margin": ("gross profit", "revenue"),
    "operating margin": ("operating income", "revenue"),
    "net margin": ("net income", "revenue"),
}


class Dictionary:
    def __init__(self, own: Iterable[Entry]) -> None:
        """An entry of the user's adds to a built-in one of the same name, and its aliases win."""
        entries = {entry.name: entry for entry in BUILT_IN}
        for entry in own:
            known = entries.pop(entry.name, entry)
            aliases = tuple(dict.fromkeys((*known.aliases, *entry.aliases)))
            entries[entry.name] = msgspec.structs.replace(entry, aliases=aliases, unit=entry.unit or known.unit)
        self._by_terms: dict[Terms, Entry] = {terms_of(n): entry for entry in entries.values() for n in entry.names}

    def entry(self, label: str) -> Entry | None:
        """Word order, plurals and "total" do not matter."""
        return self._by_terms.get(terms) if (terms := terms_of(label)) else None

    def entry_of(self, claim: Claim) -> Entry | None:
        entry = self.entry(claim.subject or "")
        return entry if entry and entry.fits_unit(claim.unit) else None


@lru_cache(maxsize=16)
def dictionary_with(own: tuple[Entry, ...] = ()) -> Dictionary:
    return Dictionary(own)
