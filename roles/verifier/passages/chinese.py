"""The Chinese words of arithmetic in prose. Patterns match the text that `sentences` makes."""

import re

from swarm.state.text.folding import any_of, listed
from swarm.state.text.quantities import chinese


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(any_of(listed(words)))


GLOSS = re.compile(r"\([^()]*\)")  # Brackets with no number in them.
ASIDE = re.compile(r"\([^()]*\)|，(?:折合?|约合)(?:人民币)?A(?:，[^，;AP]{0,8}P)?")

# Changes.
RISES = chinese.ROSE - listed("多增 加快") | listed("增幅 涨幅 升")
FALLS = chinese.FELL - listed("少增 放缓") | listed("降幅 跌幅 减幅 缩减")
MULTIPLES = {"翻了一番": 2, "翻一番": 2, "翻番": 2, "翻倍": 2, "翻了两番": 4, "翻两番": 4, "减半": 0.5}
MOVE = re.compile(rf"(?<![多少新]){any_of(RISES | FALLS | set(MULTIPLES))}")
_WHEN = (
    r"(?:[上去前本今]一?(?:年度?|期|季度?|月)|\d+年度?|年初|期初)(?:\d+月份?|\d+日|同期|[年期]?[末底初]|数|[上下]半年)*"
)
SINCE = re.compile(rf"同比|环比|[比较与]{_WHEN}(?:相比)?")
_CHANGE = rf"(?:{SINCE.pattern}，?)?(?:大幅|小幅|名义|净)?{MOVE.pattern}(?:了|率|幅度)?(?:为|达到?)?"
LINKS = [
    (role, re.compile(link))
    for role, link in (
        ("new", rf"，?(?:{_CHANGE}|调整|变)?[至到为](?:{_WHEN}的?)?|，达到?"),
        ("old", rf"[，、]?(?:[比较与]|相比|相较于?){_WHEN}的?"),
        ("other", rf"[，;(]{_WHEN}(?:为|是|:)?"),
        ("change", rf"\)?(?:相比)?[，、]?{_CHANGE}"),
        ("multiple", rf"，?(?:为|是|相当于){_WHEN}的|的"),
        ("old", rf"，?(?:为|是|相当于){_WHEN}"),
    )
]
OPENINGS = [
    (role, re.compile(rf"{opening}\Z"))
    for role, opening in (("old", rf"[由从](?:{_WHEN}的?)?"), ("new", rf"{MOVE.pattern}[至到]"), ("change", _CHANGE))
]
# Output is valued at current prices and its growth at constant ones, which a bulletin says only in a note.
OTHER_BASIS = _pattern(
    "不变价 可比 价格因素 实际增 实际下降 同口径 口径 年均 平均增 年化 剔除 扣除 生产总值 增加值 产值 gdp 业务总量"
)
SIGNED = _pattern("亏 损 净流 净额 逆差 赤字 负值 扭 收益 费用净")
RANK = _pattern("排名 位次 名次 排位 排行 位居 位列 名列")
YEAR_START = re.compile("[年期]初")

# Parts.
LIST = re.compile(r"其中|(?:分|从|按)[^，;AP]{1,10}[看分](?=[，:])|包括|包含|\(含")
NOT_A_LEVEL = re.compile(
    rf"(?:{any_of(chinese.ROSE | chinese.FELL)}了?|[比较][^，]*[多少的]|[由从][^，]*的|折合?|[上去]年[^，]{{0,4}})\Z"
)
LEADS = re.compile(
    rf"(?:其中|全年|年末|截至|截止|{_WHEN}|[末底:、(]|全[国省市县区州]|我[国省市县区]|本?公司|报告期[内末]?|共有?|累计|实现|完成"
    r"|全部|拥有|货物(?=进?出口|进口))*"
)
VERBS = re.compile(r"实现|完成|(?:为|达到?|共计|合计|共|有|是|:|人民币)+\Z")
AMOUNT_WORD = re.compile(r"(?:总额|总值|总量|总数|金额|余额|额|数)\Z")
AVERAGE = _pattern("人均 平均 户均 日均 月均 亩产 单产 每 率 价格 单价 均价 标准 浓度 中位数 指数 工资 寿命 能耗")
NET = _pattern("净 利润 亏 损 盈 顺差 逆差 新增 增量 增加额 收益 差额 结余 权益")
# Each covers its whole. A member is a pattern.
PARTITIONS = [
    [re.compile(member) for member in members.split()]
    for members in (
        "第一产业|一产 第二产业|二产 第三产业|三产",
        "工资性 经营净?性?收入 财产净?性?收入 转移净?性?收入",
        "食品烟酒 衣着 居住 生活用品 交通和?通信 教育文化 医疗保健 其他用品",
        "^(?:农业|种植业) ^林业 ^畜?牧业 ^渔业 服务业|辅助性",
        "批发业 零售业 住宿业 餐饮业",
        "东部 中部 西部 东北",
        "采矿业 ^制造业 电力|燃气及水|水的?生产",
        "夏粮 早稻 秋粮",
        "猪肉 牛肉 羊肉 禽肉",
        "^寿险 健康险和意外 财产险",
        "财产险|产险 人身险",
        "城镇|城市 乡村|农村",
        "(?<!进)出口 进口",
        "男性?|男生 女性?|女生",
        "商品零售额? 餐饮收入额?",
        "(?<!非)税收收入 非税收入",
        "养殖 捕捞",
        "轻工业 重工业",
        "国内|境内 国外|境外|海外|入境",
        "外出 本地",
        "公立|公办 民营|民办",
        "(?<!非)流动 非流动",
        "基本支出 项目支出",
        "人员经费 公用经费",
    )
]
SOURCES_OF_AN_AVERAGE = _pattern("工资性 食品烟酒")  # These add up per head as well.
THREE_SECTORS = re.compile("生产总值|gdp")

# Shares.
SHARE = re.compile(
    r"(?P<part>[^，;、]*?)(?:所?占比|占(?P<base>[^，;]*?)的?(?:比重|比例|份额)?|的?比重)(?:为|达到?|是|约|已达)*\Z"
)
SHARES_IN_TURN = re.compile(r"(?:比重|占比|比例)分别(?:为|是)?\Z|分别占\Z")
ALL_SECTORS = re.compile("三次产业|第?一、第?二、第?三产业|第一产业.*第二产业.*第三产业")
SCOPE = re.compile("全[国省市县区州球]")
STRUCTURE = re.compile("结构|构成|占比|比重|比例|之比")
BOUNDED_RATE = re.compile(
    r"(?P<name>(?:产能利用|城镇化|合格|达标|失业|入住|出租|市场占有|森林覆盖|绿化覆盖|人口覆盖|参保|处理|毛利|巩固|优良)率"
    r"|市场份额|持股比例)(?:为|达到?|是)?\Z"
)
MAY_EXCEED = _pattern(
    "预算 计划 目标 任务 上年 去年 同期 利润 净 亏 增量 增长 贡献 生产总值 gdp 费用 成本 支出 投入 债 担保"
)
NEVER_NEGATIVE = _pattern("收入 产量 销量 人口 人数 面积 产值 零售额 销售额 出口 进口 价格 投资 员工 总资产 存货")
TRADE = "出口", "进口", "(?:贸易|货物|服务|进出口)*[顺逆]差"
