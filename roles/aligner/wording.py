"""The words by which a sentence names a table's row and ties figures to it, in English and in Chinese."""

import re
from functools import lru_cache

from swarm.roles.extractor import prose_words
from swarm.state.text.folding import HAN, any_of, listed, spellings
from swarm.state.text.labels import terms_of
from swarm.state.text.quantities.english import MONTHS
from swarm.state.text.tokens import normalise


def _words(*lists: frozenset[str]) -> frozenset[str]:
    return frozenset(word for words in lists for phrase in words for word in phrase.split())


MOVES = _words(prose_words.MOVES, prose_words.CHANGE_NOUNS, listed("change changed increasing decreasing up down"))
MOVES -= listed("by to of")
TIMES = frozenset(MONTHS) | listed("""fiscal financial calendar fy q h year years quarter quarters month months week
    weeks period periods ended ending end first second third fourth half three six nine twelve last prior previous
    preceding same corresponding comparable current ago earlier this full date yoy""")
# Between two figures these keep the subject: "5, up from", "5 in 2023 compared with".
LINKS = MOVES | TIMES
LINKS |= _words(prose_words.LINKS, prose_words.AUXILIARIES)
LINKS |= listed("""to from by of in for at on as during over and or a an the with compared comparison versus vs against
    which representing represents respectively approximately about around roughly nearly slightly significantly
    record flat unchanged when""")
# After a figure these begin its explanation, which does not narrow it.
REASONS = listed("""due driven primarily mainly largely mostly principally because reflecting result resulting led
    while but and which compared versus vs against offset partially partly consisting consisted comprised including
    despite was were is are increased decreased with resulted reflected reflects included includes
    represented we higher lower more less""")
COMPARATIVES = listed("higher lower more less")
COMPARING = listed("compared versus vs against from up down")
CAUSE = re.compile(r"\b(?:due to|because of|as a result of)\b|由于", re.IGNORECASE)
SCALES = listed("thousand million billion m bn k %")
# Before a name these leave its meaning alone.
WEIGHTLESS = LINKS | _words(prose_words.OWNERS, prose_words.ASIDES, prose_words.HOLDS - listed("operated operates"))
WEIGHTLESS |= listed("companys groups consolidated net total amount balance provided used generated incurred segment")
WEIGHTLESS -= MOVES | listed("expect expects forecasts anticipates current")
# A row's name need not have these in the sentence, nor the sentence in the row: "Research and development expenses".
OPTIONAL = listed("expense activity")
# After one of these the figure is a part or a cause, whatever row the words before it name.
TURNS = listed("""include includes included including exclude excludes excluded excluding due driven attributable
    because result resulted resulting offset related relating associated reflect reflects reflecting reflected
    impact impacted effect consisted consisting comprised contributed comprising consists comprises
    estimated average per percentage percent portion additional remaining reduced benefited""")
# Before an amount these leave it to the words after it to say what it is, and the others may follow that name.
HAVING = listed("had has have held holds hold generated spent recorded reported recognized recognised incurred earned")
STANDING = listed("outstanding")
PLANS = listed("expect expects expected anticipate anticipates will would could if")
# A name that follows another figure is tied to its own by a word, and not by one of these.
LOOSE_ENDS = listed("and or respectively with a an the")
OTHER_BASIS = re.compile(
    r"constant[- ](?:currency|price|dollar)|organic|like-for-like|normali[sz]ed|underlying|real terms|excluding"
    r"|currency[- ]neutral|local currenc|pro[- ]?forma|sequential|可比|不变价|扣除|剔除|同口径|实际增长|环比",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[;:；：，。•]|\s[–—]\s|, (?:and|but|while|whereas) | (?:but|while|whereas|that) ")

HAN_MOVES = listed("增长 增加 上升 提高 上涨 下降 减少 降低 下跌 下滑 增幅 降幅 增速")
_HAN_WEIGHTLESS = HAN_MOVES | listed("""比上年 较上年 比去年 较去年 上年 去年 同期 同比 全年 年末 年度 本报告期 报告期内
    报告期 本期 期末 其中 本公司 公司 全国 全市 全省 全县 实现 完成 达到 合计 总计 累计 分别 初步核算 截至 人民币 季度
    上半年 为 是 达 共 约 了 的 至 到 由 从 较 比 和 年 月 日 末""")
_HAN_DROPPED = re.compile(any_of(_HAN_WEIGHTLESS))
HAN_MOVED = re.compile(rf"{any_of(HAN_MOVES)}[了约为]?\s*$")
# Their growth is given at constant prices, and their level at current ones.
HAN_REAL = re.compile("增加值|产值|生产总值")
# "Improved" and "narrowed" say which way only to one who knows what is good.
RISES = listed(
    "increased increase rose rise risen grew grown growth climbed jumped surged up higher 增长 增加 上升 提高 上涨"
)
FALLS = listed("decreased decrease fell fall fallen declined decline dropped drop down lower 下降 减少 降低 下跌 下滑")
# These turn a figure's sign, so a row speaks for such a sentence only if its label has them too.
SIGNED = re.compile(r"\b(?:loss|deficit|expense|used|outflow|benefit|negative)|[亏损逆]")
RANK = re.compile(r"\b(?:rank|position|place\b)|排名|位次|名次")
_TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|%")
_ALIKE = spellings({"income": "profit earning loss", "revenue": "sale turnover", "expense": "cost expenditure"})
_ALIKE["operation"] = "operating"


def tokens(text: str) -> list[str]:
    """Words, and for Chinese single characters, without digits."""
    return _TOKEN.findall(_HAN_DROPPED.sub(" ", normalise(text)))


def name_of(words: list[str]) -> frozenset[str]:
    kept = (term for word in words if word not in WEIGHTLESS for term in terms_of(word))
    return frozenset(_ALIKE.get(word, word) for word in kept)


@lru_cache(maxsize=16384)
def name_in(label: str) -> frozenset[str]:
    return name_of(tokens(label))
