"""The words of questions, in English and then in Chinese."""

from swarm.state.text.folding import listed
from swarm.state.text.quantities.english import FUNCTION_WORDS

# They ask, or point at the sources, and name no measure.
IDLE = (FUNCTION_WORDS - {"other", "per"}) | listed("""
    how much many why please tell me show give list find get provide state summarize summarise outline identify examine
    describe explain analyze analyse assess evaluate compare determine calculate detail details detailed highlight
    report reports reported reporting stated disclose disclosed discloses disclosure disclosures reveal revealed
    according based mention mentioned noted note listed shown presented provided given described outlined highlighted
    discuss discussed discusses discussion discussions commentary narrative analysis information insight insights
    document documents filing filings form source sources file files statement statements section sections part item
    footnote footnotes bulletin release table tables condensed consolidated md company companies companys firm
    quarter quarters quarterly year years yearly annual annually fiscal period periods month months time times date
    ended ending end close same respective respectively separately corresponding following previous prior recent
    amount amounts figure figures number numbers level levels size value total totals overall aggregate sum exact
    significant significantly notable noteworthy major main key primary principal specific specifically particular
    various different largest biggest large big high low highest lowest smallest top best worst actual potential
    potentially possible possibly likely especially particularly approximately roughly ones one
    make made makes earn earned generate generated generates bring brought achieve achieved record recorded post posted
    recognize recognized recognised incur incurred hold held holds stand stood reach reached come came go went take took
    see seen say says said look looks like get got having being done doing operate operates run runs
    observe observed identified indicate indicates indicated suggest suggests imply implies mean means infer inferred
    occur occurred happen happened experience experienced perform performed performance fare fared
    attributable attributed derived allocate allocated dedicated associated related regarding concerning terms
    context light way ways extent manner kind kinds type types aspect aspects status situation position view
    overview summary business businesses line lines area areas considerable substantial material new any certain
    financial financials result results invest invested owe owed derive devote devoted obtain obtained sell selling
""")
# The figure should come with those that it is compared with.
COMPARING = listed("""change changes changed changing compare compared compares comparing comparison versus vs
    fluctuate fluctuated fluctuation fluctuations vary varied variation variations variance differ differed differs
    difference differences evolve evolved evolution develop developed move moved movement movements shift shifts shifted
    improve improved worsen worsened adjustments higher lower""")
GROWING = listed("""growth grow grew grown grows increase increased increases decrease decreased decreases rise rose
    risen fall fell fallen decline declined declines drop dropped""")
SHARING = listed("proportion proportions percentage percent fraction portion % account accounted represent represented")
# The parts of a figure are wanted too.
DIVIDING = listed("""breakdown break broken split composition composed components distribution distributed structure mix
    contributor contributors contribute contributed contributing contribution driver drivers drove driven drive factor
    factors reason reasons cause caused causes""")
AXES = listed("""segment segments division divisions category categories region regions regional geography geographies
    geographic geographical geographically stream streams""")
# Phrases whose words would else be taken for a measure's.
ASIDES = (
    r"management(?:'s)? (?:discussion(?: and analysis)?|commentary|analysis)(?: of financial condition)?",
    r"(?:and )?results of operations",
    r"\bMD&A\b",
    r"notes? (?:to|in|of) (?:the |its )?(?:\w+ ){0,3}statements",
    r"(?:in|on|from) (?:the |its )?(?:balance sheets?|income statements?|cash flow statements?|notes)\b",
    r"\b(?:in|from|under) (?:the|its|their) (?:(?!in )[\w&-]+ ){1,5}section\b",
    r"\bif (?:so|any)\b",
    r"\bSEC\b",
    r"\bin (?:thousands|millions|billions)(?: of (?:dollars|euros|pounds|yuan))?\b",
    r"(?<=多少)[千万亿]*(?:美?元|吨|公里|亩|公顷)(?=[？?。，]|$)|百分之(?:几|多少)",
)
# They name a kind of figure, where other words name a product, a place or a purpose.
HEADS = listed("""revenue sales income profit margin earnings expense expenses cost costs expenditure spending assets
    liabilities debt inventory cash 收入 利润 费用 成本 产量 增加值 投资 人口""")
RATES = listed("rate ratio margin yield share return")
# Light in a question, as in "the current debt". In a label they tell one line from another.
TELLING = listed("current")
# Capitalised, and yet nobody's name.
NO_NAME = listed("""gaap ifrs usd eur us ceo cfo ebit ebitda management january february march april may june july
    august september october november december fy ytd yoy qoq latest last current first second third fourth""")
# The question is about a topic, so that figures which are only near to it are of use.
DISCURSIVE = listed("""why relate relates relation relationship correlate correlates correlation correspond corresponds
    align aligns reflect reflects reflected impact impacts impacted affect affects affected effect effects influence
    influenced influences implication implications indicate suggest imply infer inferred insight insights discuss
    discussed discussion discussions commentary narrative explain explanation explanations analyze analyse analysis
    examine assess evaluate describe summarize summarise outline strategy strategies strategic focus details
    section sections notable noteworthy significant might connect connection link linked""")
# Between two things that are asked for.
JOINTS = listed("""and or but nor versus vs against than while whereas if what how why which when where whether
    compare compared compares relate relates correlate correlates correspond corresponds align aligns reflect reflects
    reflected impact impacted affect affects affected influence influenced influences considering given including""")
# A label may lack them, or have them, and still be the measure.
LIGHT = listed("""net expense cost spend balance activity provided used generated paid cash_flow basis company group
    outstanding ending period current carrying loss rate ratio count volume program programme instrument common
    payment market""")
# With one of these that the question lacks, a label names another measure.
ALTERING = listed("""cost deferred unearned other non accumulated accrued prepaid payable receivable per proceed
    comprehensive income revenue sale profit margin expense asset liability tax gain before excluding allowance
    impairment amortization depreciation unrecognized unrealized gross operating securities discount amortized
    financing investing""")
# Sections of a statement. Unlike a region or a product they do not narrow their rows.
SECTIONS = listed("""operating investing financing activity expense cost current non asset liability equity shareholder
    stockholder cash flow income earning revenue sale net loss numerator denominator adjustment reconcile supplemental
    disclosure statement data summary result operation financial balance sheet per share common from to by provided
    used category segment reportable""")

# Each group is one measure to someone who asks, though not always to the checks, which use the field dictionary.
SAME = """
    expense, expenditure, spending, spend, spent, cost, outlay, 费用, 支出;
    repurchase, buyback, buy back, bought back, 回购;
    revenue, top line, 收入; net income, bottom line; earnings per share, EPS, net income per share, 每股收益;
    operating expenses, opex, operating costs; pay, paid, payments;
    employees, people employ, workers, associates, personnel;
    operating cash flow, cash operating activities, cash from operations, cash flow from operating activities,
        经营现金流, 经营活动现金流, 经营性现金流;
    investing cash flow, cash investing, cash flow from investing activities, 投资活动产生的现金流量净额;
    financing cash flow, cash financing, cash flow from financing activities, 筹资活动产生的现金流量净额;
    capital expenditure, purchases of property and equipment, additions to property and equipment, capital investments,
        acquisition of property plant and equipment, additions to property plant and equipment;
    selling general and administrative, sales general and administrative;
    stock-based compensation, share-based compensation, stock compensation, equity compensation;
    foreign exchange, foreign currency, FX, exchange rate; tax rate, ETR; shares, stock;
    sales and marketing, selling and marketing, marketing and sales; accounts receivable, receivables, 应收账款;
    income tax expense, provision for taxes, tax expense, tax provision;
    gross domestic product, 地区生产总值, 生产总值; population, 人口; exports, 出口; imports, 进口;
    CPI, consumer prices, 居民消费价格; unemployment rate, 失业率; 社零, 社会消费品零售总额;
    归母净利润, 归属于上市公司股东的净利润, 归属于母公司所有者的净利润;
    forecast, guidance, outlook, expect, expected, projected, anticipated, 预计, 预期, 预测
"""
# What else a question about the first of each group may mean.
NEAR = """
    gross margin, gross profit; gross profit, gross margin; profit, net income, operating income, gross profit;
    earnings, net income; profitability, net income, operating income, gross profit, gross margin;
    debt, borrowings, notes due, commercial paper, loans; liquidity, cash and cash equivalents, marketable securities;
    cash flow, operating activities, investing activities, financing activities; cash reserves, cash equivalents;
    cash, cash and cash equivalents; legal, litigation; operating expenses, costs and expenses;
    利润, 净利润, 利润总额, 营业利润
"""

HAN_IDLE = listed("""请问 请 告诉我 列出 给出 查询 是多少 为多少 有多少 多少 是什么 什么 怎么样 怎样 如何 哪些 哪个 是否
    几 情况 分别 一共 总共 大约 达到 实现 完成 的 了 吗 呢 是 根据 报告中 报告 公报 显示 披露 数据 数值 金额 数额
    水平 规模 该公司 本公司 公司 全市 全省 全国 我国 中国 全年 年末 年底 期末 截至 期间 以来 之间
    发生 方面 表现 各是 各为""")
HAN_EDGES = "在从到至比较有为共各中内里于对"  # Idle only at the edge of a name.
HAN_COMPARING = listed("变化 变动 相比 对比 比较 波动 差异")
HAN_GROWING = listed("增长率 增长速度 增长 增速 增幅 下降 上涨 涨幅 增加了 减少了 减少 提高")
HAN_SHARING = listed("占比 比重 比例 百分比 占")
HAN_DIVIDING = listed("构成 组成 结构 明细 分布 主要原因 原因 因素")
HAN_DISCURSIVE = listed("为什么 为何 分析 说明 影响 意味着 关系 概述 总结")
HAN_JOINTS = listed("以及 和 与 及 或 跟")
HAN_LIGHT = listed("总额 总量 总数 总 额 量 数 净额 余额 合计 总计 全年 年末 全市 全国 实现 完成 其中")
HAN_ALTERING = listed("人均 其他 递延 外 率 成本 每股 扣除 比重 占 应收 应付 预收 预付")
# A bulletin seldom names its own place, but it tells its level.
HAN_LEVELS = {"全国": "全国", "我国": "全国", "中国": "全国", "全省": "全省", "全市": "全市", "全县": "全县"}
HAN_NO_NAME = listed(
    "上市 城市 超市 最近 最新 今年 去年 上年 本期 季度 年度 历年 目前 母公司 子公司 该市 本市 该省 各市"
)
