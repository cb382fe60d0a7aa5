"""The English and Chinese words that the checks look for. Patterns expect folded text."""

import re
from collections.abc import Iterable

from swarm.state.text.folding import any_of, listed
from swarm.state.text.quantities import english


def pattern(words: Iterable[str]) -> str:
    """Any one of these, in any case, and an English one only as a whole word."""
    latin, han = [word for word in words if word.isascii()], [word for word in words if not word.isascii()]
    return rf"(?:(?<![A-Za-z])(?ai:{any_of(latin)})(?![A-Za-z])" + (f"|{any_of(han)})" if han else ")")


def finder(words: str) -> re.Pattern[str]:
    return re.compile(pattern(listed(words)))


ROSE = (english.ROSE - {"advanced", "raised"}) | listed("""increase rise grow growth jump surge climb expand uptick
    rebounded rocketed skyrocketed spiked leapt leaped strengthened
    增长 增加 上升 上涨 提高 提升 扩大 回升 增至 升至 涨至 增幅 涨幅 增速 增产 攀升 走高 大增 大涨
    激增 飙升 略增 微增""")
FELL = (english.FELL - {"contracted"}) | listed("""decrease decline drop fall reduction shrink shrunk slumped slump dip
    plummeted collapsed weakened dwindled deteriorated diminished
    下降 减少 下跌 降低 下滑 回落 收窄 缩小 缩减 萎缩 降至 减至 跌至 降幅 跌幅 减产 走低 大跌
    锐减 略降 微降 负增长""")
HIGHER = listed("higher larger greater bigger above exceeded exceeds exceeding surpassed 高于 高出 多于 大于 超过 多出")
LOWER = listed("lower smaller below trailed 低于 少于 小于 不及")
FLAT = listed("unchanged flat stable steady 持平 不变")
WAYS = dict.fromkeys(ROSE | HIGHER, 1) | dict.fromkeys(FELL | LOWER, -1) | dict.fromkeys(FLAT, 0)
_NO_WAYS = listed("made_up make_up makes_up making_up set_up up_to_date broken_down 增加值 不变价")
NO_WAY = re.compile(pattern(_NO_WAYS))
DIRECTION = re.compile(pattern(WAYS.keys() | _NO_WAYS))
CHANGE = finder("change changed changes 变动 变化")
LOSS = finder("loss losses lost deficit outflow outflows 亏损 净亏 逆差 赤字 流出")
GAIN = finder("income profit earnings gain gains surplus inflow 利润 盈利 收益 顺差 流入")
FORECAST = finder("""forecast forecasts outlook guidance guided guides expect expects expected project projects
    projected anticipates anticipated target targets plans planned estimate estimated will
    预计 预期 预测 展望 指引 计划 目标""")
NEGATION = re.compile(
    pattern(listed("not no never neither nor cannot without 没有 并非 不是 不会 不再 无法 并无 不存在 不能"))
    + r"|n't\b|未(?!来|分配|经审计)"
)
PLAIN_BASES = listed("decrease change gaap reported as_reported actual audited unaudited")
LINK = re.compile(
    r"://|www\.|[a-z0-9]@[a-z0-9]|[a-z0-9]\.[a-z]{2,}(?![a-z])|[\[【〔]|(?<![a-z])(?:S|pp?\. ?|pages? )[0-9]|[0-9]页",
    re.IGNORECASE,
)

_NUMBER_WORDS = {*english.SMALL, *english.TENS, *english.SCALES, *(f"{word}s" for word in english.SCALES)}
_NUMBER_WORDS |= (english.FRACTIONS - {"quarter"}) | listed("""first second seventh ninth eleventh twelfth dozen dozens
    tens twice thrice double doubled doubles doubling triple tripled tripling trebled quadrupled quintupled halved
    halving a_quarter_of by_a_quarter decade decades single-digit nil""")
_EVEN_INSIDE_A_WORD = [*list(english.SMALL)[11:], *english.TENS, *english.SCALES]
NUMBER = re.compile(
    rf"\d+(?:[.,]\d+)*|{pattern(_NUMBER_WORDS)}|(?i:\b[a-z]{{3,9}}fold\b|\b[a-z]{{3,6}}(?:teenth|tieth)\b)"
    rf"|(?i:(?!(?<=w)eighty){any_of(_EVEN_INSIDE_A_WORD)})"
    r"|[零〇一二两三四五六七八九十百千万亿兆壹贰叁肆伍陆柒捌玖拾佰仟廿卅半倍]+|翻番"
)
NO_NUMBER = finder("""one_of one-time one-off third-party third_party third_parties
    进一步 一般 一致 统一 唯一 之一 一定 一直 同一 这一 上一 前一 一方面 一些 一样 一系列 一次性 一体 一度 一步
    单一 逐一 零售 零部件 百货 百分比 百分点 半导体 大陆 内陆 陆续 队伍 两者 二者 第三方
    十分显 十分明 十分重""")

# What parts a sentence into clauses. Those that name a baseline start one that the rest is compared with.
BASELINE = finder("from versus vs compared than against between 较 相比 对比 比 由 从 高于 低于 多于 少于")
BREAK = re.compile(r"[,;，、。]|\.(?= )| [-–—] |[(:)]|" + pattern(listed("and but while whereas with 和 与 及 而 但")))
BEFORE_A_VALUE = finder("from to over on above below 至 到")  # These part clauses only before a figure or a period.
NO_BASELINE = finder("同比 环比 占比 比重 比例 比率 由于 从业 从事 自由 较为 较快 较大 较高 较低")
PER = re.compile(r"(?i:\bper (?!cent)[a-z]+|\bapiece\b)|人均|每[股人户月日天吨]")
RESPECTIVELY = finder("respectively 分别")
EARLIER = finder("""a_year_earlier a_year_ago a_year_before the_year_before prior_year prior-year previous_year
    last_year year-ago year-earlier 上年 去年 上一年 前一年""")

# A clause with no other words than these goes on about the subject of the one before.
FILLER = english.FUNCTION_WORDS | WAYS.keys() | listed("""reached reaching reach totalled totaled totalling totaling
    stood came amounted amounting hit compared representing represents represented marking equal equivalent respectively
    approximately roughly nearly almost year years quarter fiscal period same ended ending end earlier ago prior
    previous last change changed slightly sharply then later previously recorded reported meanwhile overall s
    为 是 达 达到 了 的 至 到 较 比 由 从 相比 同比 环比 同期 上年 去年
    约 则 分别 其中 共 全年 年 末 在 于 与 和 及 而 但 变动 变化 有所 小幅 大幅
    实现 完成 截至 即 增 升 涨 降 减 跌""")  # fmt: skip
WEAK = listed("total net consolidated number amount 合计 总计 总额")  # A sentence may leave these out of a name.
ALIKE = {"sale": "revenue", "turnover": "revenue", "profit": "income", "earning": "income", "loss": "income"}
HAN_ALIKE = {"营收": "营业收入", "亏损": "利润"}
# One of these in place of another names something else, even if no fact has that name.
RIVAL_WORDS = (
    listed("net gross operating pretax comprehensive"),
    listed("basic diluted"),
    listed("revenue income cost expense margin asset liability"),
    listed("import export"),
    listed("进口 出口"),
    listed("收入 利润 成本 费用 支出 资产 负债"),
)
