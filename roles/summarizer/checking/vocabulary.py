"""A sentence may use its facts' own words, and plain words for reporting them. Any other could be a claim."""

import re
from collections.abc import Sequence

from swarm.roles.summarizer.checking import words
from swarm.roles.summarizer.checking.reading import Reading, blanked
from swarm.roles.summarizer.checking.subjects import terms
from swarm.state.facts import Fact
from swarm.state.text.folding import HAN, any_of, fold, has_han, listed

_REPORTING = words.FILLER | words.WEAK | listed("""
    company group business firm it its their they we our both each ran took generated posted earned had has have made
    make makes making delivered achieved spent paid employed employs held holds operated operates sold shipped brought
    contributed accounted accounts account represent comprised showed shows said says stated states reports noted came
    remained remains moved followed began closed starting start beginning share portion proportion part difference gap
    sum together combined altogether figure level value balance rate percent percentage point points times more less
    fewer most least under over just only also still however whereas although though whilst versus vs against
    comparison relative respective during within through across expects expect expected forecast forecasts guidance
    outlook projected projects anticipates plans will would actual adjusted restated basis negative positive loss not
    no month months week weeks half date full
    公司 集团 企业 其 该 本 当年 同年 当期 本期 期末 期内 年度 累计 共计 总 有 拥有 取得 录得 产生 发生
    报告 显示 表示 称 占 比重 比例 占比 差额 相差 之和 之差 水平 规模 百分点 超过 超 逾 近 左右 不足
    以上 以下 多 少 出 高 低 上 一 个 月 日 预计 预期 将 不 未 没有 经调整 调整后 亏损 净 同时 此外
    另外 并 且 也 均 仍 已 中 内 对 以 从 相当于 进一步 继续""")  # fmt: skip
_TOPICS = listed("""
    financial finance finances performance result results overview summary highlight highlights key main other figures
    position operation operations operating profitability growth trend trends people workforce segment segments region
    regions regional product products cost costs cash flow sheet statements development
    财务 经营 业绩 情况 概况 概览 总体 主要 指标 状况 表现 盈利 能力 分析 成果 业务 人员 结构 发展 经济
    其他 数据""")
_LATIN = re.compile(rf"[^\W\d_{HAN}]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_WORDS = {
    is_heading: re.compile(f"(?=({any_of(filter(has_han, _REPORTING | (_TOPICS if is_heading else set())))}))")
    for is_heading in (False, True)
}


def foreign_word(reading: Reading, facts: Sequence[Fact], *, is_heading: bool = False) -> str | None:
    text = blanked(reading.text, [*reading.values, *(time.span for time in reading.times)])
    parts = ((f.entity, f.subject, f.basis, f.unit, f.statement, f.evidence[0].quote) for f in facts)
    source = fold(" ".join(part for found in parts for part in found if part)).text
    known = {term[:5] for term in terms(source)} | set(_LATIN.findall(source.casefold()))
    initials = "".join(word[0] for word in _LATIN.findall(source.casefold()) if word not in ("and", "of"))
    for word in _LATIN.findall(text.replace("&", "")):
        lower = word.casefold()
        if lower in _REPORTING or lower in known or (is_heading and lower in _TOPICS):
            continue
        if not ({term[:5] for term in terms(word)} <= known or (word.isupper() and lower in initials)):
            return str(word)
    for short, full in words.HAN_ALIKE.items():
        source += f" {short}" * (full in source)
    for run in _HAN_RUN.findall(text):
        covered = {at + n for at in range(len(run) - 1) if run[at : at + 2] in source for n in (0, 1)}
        covered.update(*(range(*found.span(1)) for found in _HAN_WORDS[is_heading].finditer(run)))
        if len(covered) < len(run) and run not in source:
            return "".join(character for at, character in enumerate(run) if at not in covered)
    return None
