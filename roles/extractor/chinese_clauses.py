"""Label the quantities of a Chinese sentence. A clause that names no subject goes on with the one before."""

import re

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.entities import split_han_entity
from swarm.roles.extractor.marking import TIME, Gap, Time
from swarm.roles.extractor.statements import BASIS, Statement, Topic, bases_in, unknown
from swarm.state.text.folding import HAN, any_of
from swarm.state.text.quantities import Quantity, chinese

_LONGEST = 24
_REACH = 120
_BREAK = re.compile("[，,;。]|:(?=.)")
_ASIDE = re.compile(r"\([^()]{0,80}\)")
_LEADS = re.compile(
    rf"(?:(?!有效|有色|有限|有形|有线|共同|共享|共建){any_of(words.HAN_LEADS)}|全国(?!性|重点|人大|政协|中小)"
    r"|[、)]|\(?[一二三四五六七八九十0-9]{1,2}[、)])*"
)
_LINKS = re.compile(rf"(?:{any_of(words.HAN_LINKS)}|:){{1,4}}\Z")
_MOVED = re.compile(
    r"(?:同比|环比|相比|实际|名义|累计|分别|有所|将|则){0,3}"
    rf"(?P<move>(?<!新){any_of(chinese.ROSE | chinese.FELL)}|增速|增幅|降幅)"
    r"(?:了|(?<=同比增长)率为?|为|幅度为|达|(?P<level>[到至]))?\Z"
)
_SHARE = re.compile("(?P<part>.*?)(?P<share>占(?!地|用).*|比重)")
_MEASURE = re.compile(any_of(words.HAN_MEASURES))
_FLOW = re.compile(any_of(words.HAN_FLOWS))
_DURATIONS = frozenset(chinese.DURATIONS.values())
_FORECAST = re.compile(any_of(words.HAN_FORECASTS))
# Any total can be cut by these, so after 其中 they mean nothing without their whole.
_CLASS = re.compile("国有|民营|私营|股份制|外商|港澳台|集体|大中?型|中小型|小微?型|国家级|省级|市级|男|女")
# 挂牌公司 and 发行公司债券 name no company.
_NO_NAME = re.compile("挂牌|发行|注册|新增|设立|引进|各类|跨国|基金公司|期货公司|担保公司|贷款公司")
_PLACE = re.compile(r"在[^，]*(?:(?:国家|地区|市场|领域)，|沿线\Z)")
_NOUN_AFTER = re.compile(rf"[{HAN}]{{2,6}}(?=[，,;。]|\Z)")


def chinese_statements(gaps: list[Gap], quantities: list[Quantity]) -> list[Statement]:
    reader = _Reader()
    statements = [reader.read(gap, after, q) for gap, after, q in zip(gaps, gaps[1:], quantities, strict=False)]
    _share_out_periods(statements, gaps)
    return statements


class _Reader:
    """What holds from one clause to the next."""

    def __init__(self) -> None:
        self._topic: Topic | None = None
        self._time: Time | None = None
        self._entity: str | None = None
        self._whole: str | None = None  # What the parts after 其中 are parts of.
        self._named: str | None = None  # The last subject that means something alone.
        self._among_parts = False
        self._forecast = False
        self._is_narrowed = False  # The sentence opened with a place, as in 在沿线国家，完成营业额….

    def read(self, gap: Gap, after: Gap, quantity: Quantity) -> Statement:
        text = _ASIDE.sub(lambda aside: "" if TIME not in aside[0] else aside[0], gap.text)
        gap = Gap(text, gap.times)
        start = max((found.end() for found in _BREAK.finditer(text)), default=0)
        clause = gap.part(start)
        phrase = clause.words[-_REACH:]
        self._enter(gap, start)
        own = next((time for time in reversed(gap.times) if not time.comparing), None)
        if own and not (own.relative and self._topic):
            self._time = own
        statement = self._statement(BASIS.sub("", phrase), after, quantity)
        if own and own.relative and statement.topic.time is not own:
            statement.earlier = bool(own.undated and own.undated["before"])
        subject = statement.topic.subject or ""
        if not own and self._time and _is_closing(self._time) and _FLOW.search(subject):
            self._time = None  # 年末 dates a stock, and not the output that the sentence goes on to.
            statement.topic.doubt("medium")
        statement.time = own or self._time
        if own and statement.confidence == "medium" and not phrase.strip("为是"):
            statement.confidence = "high"
        if self._is_narrowed:
            statement.topic.doubt("low")
        if after.text.startswith(("兑", "中")) or (quantity.unit in _DURATIONS and not _MEASURE.search(subject)):
            return unknown()
        statement.bases = bases_in(gap.words) + (("forecast",) if self._forecast else ())
        if "实际" in phrase and statement.change:
            statement.bases += ("constant prices",)
        return statement

    def _enter(self, gap: Gap, start: int) -> None:
        self._forecast = self._forecast or bool(_FORECAST.search(gap.text))
        self._is_narrowed = self._is_narrowed or (not self._topic and bool(_PLACE.match(gap.words)))
        scopes = [part for part in _BREAK.split(gap.part(0, start).words) if part.endswith(("中", "方面"))]
        if scopes and scopes[-1] != "其中":
            self._whole, self._among_parts = scopes[-1].removesuffix("中").removeprefix("在")[-_LONGEST:], True
        elif "其中" in gap.text or re.search("分.{1,6}看", gap.text):
            self._whole, self._among_parts = self._topic.subject if self._topic else None, True

    def _statement(self, phrase: str, after: Gap, quantity: Quantity) -> Statement:
        if moved := _MOVED.search(phrase):
            topic = self._about(phrase[: moved.start()])
            is_change = not moved["level"]
            fell = is_change and (moved["move"] in chinese.FELL or moved["move"] == "降幅")
            statement = Statement(topic, change=is_change, fell=fell)
            if not phrase[: moved.start()] and quantity.unit == "pp" and "率" not in (topic.subject or ""):
                statement.confidence = "low"  # The points are those of a share or of a rate of growth.
            return statement
        phrase = _LINKS.sub("", phrase)
        if quantity.unit == "%" and (share := _SHARE.fullmatch(phrase)):
            is_bare = share["share"] in ("占", "占比", "比重")
            return Statement(
                self._about(share["part"]), suffix=share["share"], confidence="medium" if is_bare else "high"
            )
        if self._subject(phrase):
            return Statement(self._about(phrase))
        if quantity.unit in chinese.COUNTERS and (noun := _NOUN_AFTER.match(after.text)):
            return Statement(self._about(noun[0]), confidence="medium")
        return (
            Statement(self._topic, confidence="medium" if after.times or self._time else "low")
            if self._topic
            else unknown()
        )

    def _subject(self, phrase: str) -> str:
        entity, rest = split_han_entity(phrase)
        if entity and _NO_NAME.search(phrase.removesuffix(rest)):
            entity, rest = None, phrase
        self._entity = entity or self._entity
        leads = _LEADS.match(rest)
        return _LINKS.sub("", rest[leads.end() if leads else 0 :]).replace("实现", "").strip()

    def _about(self, phrase: str) -> Topic:
        subject = self._subject(phrase)
        if not subject:
            return self._topic or Topic(None, "low")
        topic = self._topic = Topic(subject, entity=self._entity)
        if len(subject) > _LONGEST or len(subject) < 2 or re.search("[()]", subject):
            topic.subject, topic.confidence = None, "low"
        elif subject in words.HAN_BARE_MEASURES and self._named:
            topic.subject, topic.confidence = f"{self._named}: {subject}", "low"
        elif self._among_parts and self._whole and _needs_its_whole(subject):
            topic.subject, topic.confidence = f"{self._whole.rpartition(': ')[2]}: {subject}", "medium"
        elif not _MEASURE.search(subject) or re.search("[该此这其]", subject.replace("其他", "")):
            topic.doubt("medium")
        if subject in words.HAN_BARE_MEASURES:
            topic.doubt("medium")
        else:
            self._named = topic.subject
        return topic


def _needs_its_whole(subject: str) -> bool:
    return len(subject) <= 4 or not _MEASURE.search(subject) or bool(_CLASS.match(subject))


def _is_closing(time: Time) -> bool:
    return bool(time.undated and time.undated[0].endswith(("末", "底"))) or (time.period or "").endswith("-12-31")


def _share_out_periods(statements: list[Statement], gaps: list[Gap]) -> None:
    """2023年和2022年收入分别为5亿元和4亿元."""
    for start, gap in enumerate(gaps[:-1]):
        if "分别" not in gap.text:
            continue
        end = start + 1
        while end < len(statements) and gaps[end].text in ("、", "和", "及", "与", "，"):
            end += 1
        subject = statements[start].topic.subject
        dated = len(gap.times) == end - start > 1
        topic = Topic(subject and subject.lstrip("、和及与"), statements[start].topic.confidence if dated else "low")
        for n in range(start, end):
            statements[n] = Statement(topic, statements[start].change, statements[start].fell)
            statements[n].time = gap.times[n - start] if dated else None
