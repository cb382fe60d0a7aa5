"""Facts to write about, in English and Chinese."""

from decimal import Decimal
from itertools import count

from swarm.state.convergence import Stop
from swarm.state.document import Span
from swarm.state.facts import Evidence, Fact
from swarm.state.result import CheckCounts, Result, SourceInfo
from swarm.state.text.quantities import scan
from swarm.state.work import SummarizeInput

_starts = count(0, 1000)


def fact(subject, period, printed, *, by="extractor", model=None, **more):
    start = next(_starts)
    place = {"source": "S1", "start": start, "end": start + len(printed), "page": 4}
    evidence = Evidence(**place, text=printed, quote=printed, context=(), by=by, job="j", at="", model=model)
    fields = dict.fromkeys(("entity", "basis", "value", "value_to", "bound", "unit", "statement"))
    if "statement" not in more:
        [read] = scan(printed, Span(0, len(printed)))
        fields |= {"value": Decimal(read.value), "value_to": read.value_to, "unit": read.unit}
    return Fact(
        id=f"id{start}", subject=subject, period=period, confidence="high", evidence=(evidence,), **fields | more
    )


def statement(text, **more):
    return fact(None, None, text, **{"statement": text} | more)


def job(facts, language="en", **more):
    source = SourceInfo(id="S1", name="a.md", title=None, location=None, url=None, accessed="2025-01-02", error=None)
    fields = {"fields": (), "findings": (), "cited": (), "pending": (), "gaps": (), "error": None} | more
    result = Result(
        task_id="t",
        stop=Stop.GOAL_MET,
        reason="Every source was processed.",
        rounds=1,
        completeness=1.0,
        review=False,
        sources=(source,),
        facts=tuple(facts),
        checks=CheckCounts(passed=0, failed=0),
        **fields,
    )
    return SummarizeInput(result=result, key_facts=0, language=language)


FACTS = {
    "F1": fact("Net sales", "2023", "$4.2 million"),
    "F2": fact("Net sales", "2022", "$3.5 million"),
    "F3": fact("Net income", "2023", "$612,400"),
    "F4": fact("Net income", "2022", "$700,000"),
    "F5": fact("Cost of sales", "2023", "$2.1 million"),
    "F6": fact("Gross margin", "2023-Q3", "44.5%"),
    "F7": fact("Gross margin", "2022-Q3", "42.3%"),
    "F8": fact("Employees", "2023-12-31", "1,234"),
    "F9": fact("Stores", "2023", "500", bound="more_than"),
    "F10": fact("Shipments change", "2023", "8%", basis="decrease"),
    "F11": fact("Operating income", "2023", "-$1.4 million"),
    "F12": fact("Office 365 subscribers", "2023", "67 million"),
    "F13": fact("Diluted earnings per share", "2023-07-01/9M", "$4.67"),
    "F14": fact("Capital spending", "2024", "$5 million to $7 million", basis="forecast"),
    "F15": fact("Europe sales", "2023", "$1.05 million"),
    "F16": fact("Asia sales", "2023", "$840,000"),
    "F17": fact("EBITDA", "2023", "$1.9 million", basis="adjusted"),
    "F18": statement("The company does not plan to pay a dividend."),
    "F19": statement("The board approved 12 new depots in 2021."),
    "F20": fact("Orders", "2023", "310", entity="Norvale Ltd"),
    "F21": fact("Orders", "2023", "270", entity="Brightmoor Inc"),
    "F22": fact("Research and development expenses", "2023", "$1.4 million"),
    "F23": fact("Traffic change", "2023", "13.6%"),
    "F31": fact("营业收入", "2023", "12.5亿元"),
    "F32": fact("营业收入", "2022", "10亿元"),
    "F33": fact("净利润", "2023", "8,640万元"),
    "F34": fact("净利润", "2022", "9,600万元"),
    "F35": fact("第三产业增加值", "2023", "1520.3亿元"),
    "F36": fact("第三产业增加值变动", "2023", "4.8%"),
    "F37": fact("第一产业增加值", "2023", "610.2亿元"),
    "F38": fact("居民消费价格变动", "2023", "0.8%", basis="decrease"),
    "F39": fact("常住人口", "2023-12-31", "866.6万人"),
    "F40": fact("毛利率", "2023-Q1", "31.2%"),
    "F41": fact("毛利率", "2022-Q1", "29.7%"),
    "F42": fact("营业利润", "2023-H1", "-320万元"),
    "F43": fact("出口额", "2023", "45亿美元"),
    "F45": fact("自然增长率", "2023", "-0.57‰"),
    "F46": fact("补贴", "2023", "20万元", bound="at_least"),
    "F44": fact("社会消费品零售总额", "2023", "1900亿元", bound="more_than"),
}
