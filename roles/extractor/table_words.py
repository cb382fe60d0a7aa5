"""The words by which tables say what their rows and columns are, by language."""

import re

from swarm.state.quantities.english import MONTH_STEM

MONTH = MONTH_STEM + "[a-z]{0,6}"


def any_of(*, en: str, zh: str = "") -> re.Pattern[str]:
    """English alternatives match as whole words, Chinese ones anywhere."""
    return re.compile(rf"(?<![a-z])(?:{en})(?![a-z])" + (f"|{zh}" if zh else ""), re.IGNORECASE)


# What a row or column is.
TOTAL = any_of(en=r"(?:sub-?|grand )?totals?", zh="合 ?计|总 ?计|小 ?计|共计|总额")
BARE_TOTAL = any_of(en=r"(?:sub-?|grand )?totals?|sum", zh="合 ?计|总 ?计|小 ?计|共计")
SUBTOTAL = any_of(en="sub-?totals?", zh="小 ?计")
OF_WHICH = any_of(en="of which|thereof|including|includes?|incl", zh="其中|#")
LESS = any_of(en="less|minus|deduct", zh="减[:：]")
LESS_THAN = any_of(en="less than")
DEDUCTION = any_of(
    en="costs?|expenses?|allowances?|discounts?|returns?|refunds?|depreciation|amorti[sz]ation|tax(?:es)?|eliminations?"
    "|liabilities|payments?|treasury|loss(?:es)?",
    zh="成本|费用|税金|支出|减值损失|准备|折旧|抵[销消]|库存股",
)
SALES = any_of(en="(?:total )?(?:net )?(?:sales|revenues?|turnover)", zh="(?:营业|销售|主营业务)收入")
COST_OF_SALES = any_of(
    en="(?:less:? )?(?:total )?(?:costs? of (?:sales|revenues?|goods sold)|cogs)",
    zh="(?:减[:：])?(?:营业|销售|主营业务)成本",
)
GROSS_PROFIT = any_of(en="gross (?:profit|margin)", zh="毛利[润额]?")
# A line that is worked out from those above it, though it is not called a total.
RESULT = any_of(
    en=r"net(?! (?:sales|revenues?))|gross (?:profit|margin)|operating (?:income|profit|loss)|ebitda?"
    r"|(?:income|profit|loss|earnings)\)? (?:before|from operations)|ending|closing|end of|balance",
    zh="净额|净值|利润|期末余额",
)
OPENING = any_of(en="beginning|opening|start of|brought forward", zh="[期年]初")
CLOSING = any_of(en="ending|closing|end of|carried forward", zh="[期年]末")
CHANGE = any_of(
    en=r"changes?|chg|increase|decrease|inc|dec|variance|var|growth|difference|movement|yoy|y/y|vs|versus|compared",
    zh="增减|增长|增幅|变动|变化|同比|环比|比上",
)
CHANGE_COLUMN = any_of(
    en=r"(?:change|chg|growth|variance|difference)(?! in)|increase|decrease|yoy|y/y", zh="增减|增长|增幅|同比|环比|比上"
)
SHARE_OF = re.compile(r"% ?of|占", re.IGNORECASE)
REFERENCE = any_of(
    en=r"notes?(?: no| ref)?|ref|reference|pages?(?: no)?|no|#|(?:\w+[ _])?(?:id|code)|zip|phone|rank|item|line"
    r"|(?:exhibit|serial|account|invoice|order|phone|item|line)[ _](?:no|number)|exhibit|form",
    zh=r"附注\w?|注释|序号|编号|\w{0,4}代码|行次|页码|排名",
)
YEAR_COLUMN = any_of(
    en="year|fy|date|period|founded|established|opened|built|since|due|maturity|maturities|expir[a-z]+",
    zh="年份|年度|日期",
)
PERIOD_COLUMN = any_of(en="(?:fiscal[ _]|financial[ _])?year|fy|period|quarter|month|date", zh="年份|年度|日期|期间")
SCALE_NOTE = any_of(
    en=r"(?:(?:all )?(?:amounts|dollars|figures|\S{1,4}) )?(?:in )?(?:thousands|millions|billions)", zh=".{0,4}单位"
)
CONTENTS = any_of(
    en=r"contents|index|^(?:item|part|note|chapter|section|appendix) \w{1,3}", zh="目 ?录|^第.{1,3}[章节]"
)
NO_FIGURE = any_of(en=r"n/?a|n\.a\.|n/?m", zh="不适用")
TABLE_NUMBER = any_of(en=r"(?:table|exhibit|schedule) [\d.]{1,5}", zh=r"表 ?\d{1,3}")
UNIT_COLUMN = any_of(en="units?|uom|currency", zh="(?:计量)?单位")
# Column headers that add nothing to the subject.
FILLER = any_of(
    en=r"amounts?|values?|figures?|totals?|consolidated|actual|as reported|(?:un)?audited|dollars|us|fiscal|years?"
    r"|quarters?|months?|weeks?|periods?|ended|ending|end|as|of|at|for|the|and|in|on|to date|\d{1,2}"
    r"|three|six|nine|twelve|thirteen|fifty[- ](?:two|three)"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|millions?|thousands?|billions?",
    zh="金额|数值|绝对[数值量额]|合计|总计|单位|人民币|年度|年",
)
PERIOD_PART = any_of(
    en=r"ended|ending|as of|as at|fiscal|year[- ]end|year[- ]to[- ]date|quarters?|months|weeks"
    rf"|{MONTH}\.? ?\d{{1,2}}|\d{{1,2}} {MONTH}",
    zh="截至|年度",
)
PERIOD_LEAD = any_of(
    en=r"(?:for the )?(?:(?:three|six|nine|twelve|\d{1,2}) )?(?:fiscal )?(?:years?|quarters?|months|weeks) "
    r"end(?:ed|ing)(?: [a-z]{3,9}\.? \d{1,2},?)?|as (?:of|at)$"
)
THIS_PERIOD = any_of(en="(?:this|current) (?:year|period)", zh="本(?:报告)?[期年](?:发生额|金额|数)?")
YEAR_BEFORE = any_of(en="(?:last|prior|previous) year", zh="[上去]年(?:同期|度)?(?:金额|数)?|上期(?:发生额|金额|数)")
PERIOD_END = re.compile("本?(?:报告)?[期年]末(?:余额|金额|数)?")
YEAR_START = re.compile("(?:本?(?:报告)?[期年]初|上年[度年]?末)(?:余额|金额|数)?")
RELATIVE_COLUMNS = (THIS_PERIOD, YEAR_BEFORE, PERIOD_END, YEAR_START)
YEAR_TO_DATE = re.compile("年初[至到]")
EARLIER_TABLE = any_of(en="(?:last|prior|previous) (?:year|period)", zh="[上去][年期]")
PARENT_ONLY = any_of(
    en=r"parent[- ](?:company[- ])?only|parent company(?:'s)? (?:balance sheets?|(?:income |financial )?statements?)",
    zh="母公司(?:本报告期|年初[至到]报告期末)?(?:资产负债表|利润表|现金流量表|财务报表|(?:所有者|股东)权益变动表)",
)
# Columns that are about some other time than the caption's.
OTHER_TIME = any_of(en="last|prior|previous|next|opening|beginning|thereafter", zh="[上去下][年期]|[期年]初")
PART_OF_YEAR = any_of(en=f"q[1-4]|h[12]|quarter|half|{MONTH_STEM}[a-z]*", zh="季|月|半年")
THEREAFTER = any_of(en=r"thereafter|later years|after \d{4}", zh="以后年度")
BALANCE = any_of(en="balances?|as of|as at|at|beginning|ending|opening|closing", zh="余额")
BASIS = any_of(
    en=r"restated|recast|revised|as adjusted|adjusted|non-?gaap|non-?ifrs|pro[- ]?forma|constant (?:currency|prices)"
    r"|previously reported|underlying|budget(?:ed)?|forecast|guidance|outlook|target",
    zh="调整[前后]|重述[前后]?|不变价|可比价|预算",
)
RESTATED = any_of(en="restated|recast|revised", zh="调整后|重述后?")
# Lines that mean the same under any section, and that often follow a section without closing it.
HEADLINE = any_of(
    en=r"(?:net|operating|gross|comprehensive) \(?(?:income|loss|profit|earnings|margin)\)?(?: \(?(?:income|loss)\)?)?"
    r"|\(?(?:income|loss|profit|earnings)\)?(?: \(loss\))? (?:before|from operations).*"
    r"|net cash .*|cash (?:generated|provided|used) .*",
    zh="净利润|营业利润|利润总额",
)

# What a figure measures, where that is not the money that the table's caption names.
PER_SHARE = any_of(
    en=r"per[- ](?:[a-z]+ ){0,3}(?:share|unit|ads)|eps|(?:exercise|share|stock|average|purchase) price|price paid"
    r"|grant[- ]date fair value",
    zh="每股|元/股",
)
SHARES = any_of(
    en=r"(?:weighted|average|number of|diluted|basic|dilutive)[- ](?:[a-z-]+ ){0,4}(?:shares|options|rsus|awards)"
    r"|shares (?:used|outstanding)|dilutive|denominator",
    zh="股数|持股数量|股份数量",
)
SHARES_COLUMN = any_of(en=r"(?:^|common |treasury |ordinary )(?:shares|options|rsus|awards)(?= ?\(|$)", zh="股数")
SHARE_WORD = any_of(en=r"(?<!per )(?<!per-)(?<!common )shares?", zh="股数")
EXCEPT = any_of(en="except|excluding|other than", zh="除")
MONEY_WORD = any_of(en=r"dollars|euros|pounds|[$€£]")
COUNT = any_of(
    en=r"number of|no\. of|headcount|count"
    r"|square (?:feet|footage|met(?:er|re)s)|store (?:openings|closures|closings)"
    r"|^(?:(?:total|new|active|full-time|average) ){0,2}(?:employees|stores|customers|subscribers|users)(?:, net)?$"
    r"|(?:stores|employees) (?:open|opened|closed|at)|ratio|score"
    r"|\((?:in )?(?:ftes?|tonnes|tons|tco2e|[kmg]wh?|km|miles|hours|units|number|people|times)\)"
    r"|\w+ / \w+"
    r"|in (?:years|months|days)|\((?:years|months|days)\)"
    r"|days sales|useful li(?:fe|ves)|contractual (?:life|term)",
    zh="人数|户数|数量|个数|总数",
)
PERCENT = any_of(en="percent(?:age)?|per cent", zh="比例|占比|比重")
# Figures that do not add up.
RATE = any_of(
    en=r"prices?|rates?|average|avg|mean|median|ratio|per|margins?|yield|index|eps|life|term|unit cost|score|age"
    r"|high|low|minimum|maximum|min|max",
    zh="价格|单价|均价|平均|人均|每|率|指数|增速|增长|增幅",
)
# A table that says it lists only some of the parts.
SELECTION = any_of(
    en=r"selected|highlights?|major|main|principal|largest|top \w+|certain|among",
    zh="主要|其中|前[五十]|部分",
)
RATE_NAME = any_of(en=r"(?:prices?|rates?|ratio|margin|yield|index)$|^average|^median|per", zh="[价率]$|平均|人均|每")
AMOUNT_DESPITE_RATE = any_of(
    en=r"(?:short|long)[- ]term|term (?:debt|loans?)|(?:fixed|floating|variable)[- ]rate|rate (?:swaps?|contracts?)"
    r"|exchange rate|gross margin$|average (?:[a-z-]+ ){0,3}shares|(?:statutory|federal|tax) rate"
)
TOTAL_COLUMN = any_of(en="totals?|consolidated", zh="合 ?计|总 ?计|小 ?计|共计")
# Labels that say nothing without the section or the table that they stand in.
GENERIC = any_of(
    en=r"(?:sub-?|grand )?totals?|(?:all )?others?(?:,? net)?|net|gross|basic|diluted|(?:non-?)?current|deferred"
    r"|federal|state|foreign|domestic|thereafter|additions|disposals|granted|vested|exercised|forfeited|change|\d{4}"
    r"|(?:beginning|ending|opening|closing)? ?balances?(?: .*)?",
    zh="合 ?计|总 ?计|小 ?计|其[他它]|期[初末]余额",
)
