"""The words by which tables say what their rows and columns are, by language."""

import re

from swarm.state.text.quantities.english import MONTH_STEM

MONTH = MONTH_STEM + "[a-z]{0,6}"


def either(*, en: str, zh: str = "") -> re.Pattern[str]:
    """English alternatives match as whole words, Chinese ones anywhere."""
    return re.compile(rf"(?<![a-z])(?:{en})(?![a-z])" + (f"|{zh}" if zh else ""), re.IGNORECASE)


# What a row or column is.
TOTAL = either(en=r"(?:sub-?|grand )?totals?", zh="合 ?计|总 ?计|小 ?计|共计|总额")
BARE_TOTAL = either(en=r"(?:sub-?|grand )?totals?|sum", zh="合 ?计|总 ?计|小 ?计|共计")
SUBTOTAL = either(en="sub-?totals?", zh="小 ?计")
OF_WHICH = either(en="of which|thereof|including|includes?|incl", zh="其中|#")
# A line that is worked out from those above it, though it is not called a total.
RESULT = either(
    en=r"net(?! (?:sales|revenues?))|gross (?:profit|margin)|operating (?:income|profit|loss)|ebitda?"
    r"|(?:income|profit|loss|earnings)\)? (?:before|from operations)|ending|closing|end of|balance",
    zh="净额|净值|利润|期末余额",
)
OPENING = either(en="beginning|opening|start of|brought forward", zh="[期年]初")
CLOSING = either(en="ending|closing|end of|carried forward", zh="[期年]末")
CHANGE = either(
    en=r"changes?|chg|increase|decrease|inc|dec|variance|var|growth|difference|movement|yoy|y/y|vs|versus|compared",
    zh="增减|增长|增幅|变动|变化|同比|环比|比上",
)
CHANGE_COLUMN = either(
    en=r"(?:change|chg|growth|variance|difference)(?! in)|increase|decrease|yoy|y/y", zh="增减|增长|增幅|同比|环比|比上"
)
SHARE_OF = re.compile(r"% ?of|占", re.IGNORECASE)
REFERENCE = either(
    en=r"notes?(?: no| ref)?|ref|reference|pages?(?: no)?|no|#|(?:\w+[ _])?(?:id|code)|zip|phone|rank|item|line"
    r"|(?:exhibit|serial|account|invoice|order|phone|item|line)[ _](?:no|number)|exhibit|form",
    zh=r"附注\w?|注释|序号|编号|\w{0,4}代码|行次|页码|排名",
)
YEAR_COLUMN = either(
    en="year|fy|date|period|founded|established|opened|built|since|due|maturity|maturities|expir[a-z]+",
    zh="年份|年度|日期",
)
PERIOD_COLUMN = either(en="(?:fiscal[ _]|financial[ _])?year|fy|period|quarter|month|date", zh="年份|年度|日期|期间")
SCALE_NOTE = either(
    en=r"(?:(?:all )?(?:amounts|dollars|figures|\S{1,4}) )?(?:in )?(?:thousands|millions|billions)", zh=".{0,4}单位"
)
CONTENTS = either(
    en=r"contents|index|^(?:item|part|note|chapter|section|appendix) \w{1,3}", zh="目 ?录|^第.{1,3}[章节]"
)
NO_FIGURE = either(en=r"n/?a|n\.a\.|n/?m", zh="不适用")
TABLE_NUMBER = either(en=r"(?:table|exhibit|schedule) [\d.]{1,5}", zh=r"表 ?\d{1,3}")
UNIT_COLUMN = either(en="units?|uom|currency", zh="(?:计量)?单位")
# Column headers that add nothing to the subject.
FILLER = either(
    en=r"amounts?|values?|figures?|totals?|consolidated|actual|as reported|(?:un)?audited|dollars|us|fiscal|years?"
    r"|quarters?|months?|weeks?|periods?|ended|ending|end|as|of|at|for|the|and|in|on|to date|\d{1,2}"
    r"|three|six|nine|twelve|thirteen|fifty[- ](?:two|three)"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|millions?|thousands?|billions?",
    zh="金额|数值|绝对[数值量额]|合计|总计|单位|人民币|年度|年",
)
PERIOD_PART = either(
    en=r"ended|ending|as of|as at|fiscal|year[- ]end|year[- ]to[- ]date|quarters?|months|weeks"
    rf"|{MONTH}\.? ?\d{{1,2}}|\d{{1,2}} {MONTH}",
    zh="截至|年度",
)
PERIOD_LEAD = either(
    en=r"(?:for the )?(?:(?:three|six|nine|twelve|\d{1,2}) )?(?:fiscal )?(?:years?|quarters?|months|weeks) "
    r"end(?:ed|ing)(?: [a-z]{3,9}\.? \d{1,2},?)?|as (?:of|at)$"
)
THIS_PERIOD = either(en="(?:this|current) (?:year|period)", zh="本(?:报告)?[期年](?:发生额|金额|数)?")
YEAR_BEFORE = either(en="(?:last|prior|previous) year", zh="[上去]年(?:同期|度)?(?:金额|数)?|上期(?:发生额|金额|数)")
PERIOD_END = re.compile("本?(?:报告)?[期年]末(?:余额|金额|数)?")
YEAR_START = re.compile("(?:本?(?:报告)?[期年]初|上年[度年]?末)(?:余额|金额|数)?")
RELATIVE_COLUMNS = (THIS_PERIOD, YEAR_BEFORE, PERIOD_END, YEAR_START)
YEAR_TO_DATE = re.compile("年初[至到]")
EARLIER_TABLE = either(en="(?:last|prior|previous) (?:year|period)", zh="[上去][年期]")
PARENT_ONLY = either(
    en=r"parent[- ](?:company[- ])?only|parent company(?:'s)? (?:balance sheets?|(?:income |financial )?statements?)",
    zh="母公司(?:本报告期|年初[至到]报告期末)?(?:资产负债表|利润表|现金流量表|财务报表|(?:所有者|股东)权益变动表)",
)
# Columns that are about some other time than the caption's.
OTHER_TIME = either(en="last|prior|previous|next|opening|beginning|thereafter", zh="[上去下][年期]|[期年]初")
PART_OF_YEAR = either(en=f"q[1-4]|h[12]|quarter|half|{MONTH_STEM}[a-z]*", zh="季|月|半年")
THEREAFTER = either(en=r"thereafter|later years|after \d{4}", zh="以后年度")
BALANCE = either(en="balances?|as of|as at|at|beginning|ending|opening|closing", zh="余额")
BASIS = either(
    en=r"restated|recast|revised|as adjusted|adjusted|non-?gaap|non-?ifrs|pro[- ]?forma|constant (?:currency|prices)"
    r"|previously reported|underlying|budget(?:ed)?|forecast|guidance|outlook|target",
    zh="调整[前后]|重述[前后]?|不变价|可比价|预算",
)
RESTATED = either(en="restated|recast|revised", zh="调整后|重述后?")
# Lines that mean the same under any section, and that often follow a section without closing it.
HEADLINE = either(
    en=r"(?:net|operating|gross|comprehensive) \(?(?:income|loss|profit|earnings|margin)\)?(?: \(?(?:income|loss)\)?)?"
    r"|\(?(?:income|loss|profit|earnings)\)?(?: \(loss\))? (?:before|from operations).*"
    r"|net cash .*|cash (?:generated|provided|used) .*",
    zh="净利润|营业利润|利润总额",
)

# What a figure measures, where that is not the money that the table's caption names.
PER_SHARE = either(
    en=r"per[- ](?:[a-z]+ ){0,3}(?:share|unit|ads)|eps|(?:exercise|share|stock|average|purchase) price|price paid"
    r"|grant[- ]date fair value",
    zh="每股|元/股",
)
SHARES = either(
    en=r"(?:weighted|average|number of|diluted|basic|dilutive)[- ](?:[a-z-]+ ){0,4}(?:shares|options|rsus|awards)"
    r"|shares (?:used|outstanding)|dilutive|denominator",
    zh="股数|持股数量|股份数量",
)
SHARES_COLUMN = either(en=r"(?:^|common |treasury |ordinary )(?:shares|options|rsus|awards)(?= ?\(|$)", zh="股数")
SHARE_WORD = either(en=r"(?<!per )(?<!per-)(?<!common )shares?", zh="股数")
EXCEPT = either(en="except|excluding|other than", zh="除")
MONEY_WORD = either(en=r"dollars|euros|pounds|[$€£]")
COUNT = either(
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
PERCENT = either(en="percent(?:age)?|per cent", zh="比例|占比|比重")
# A table that says it lists only some of the parts.
SELECTION = either(
    en=r"selected|highlights?|major|main|principal|largest|top \w+|certain|among",
    zh="主要|其中|前[五十]|部分",
)
# Labels that say nothing without the section or the table that they stand in.
GENERIC = either(
    en=r"(?:sub-?|grand )?totals?|(?:all )?others?(?:,? net)?|net|gross|basic|diluted|(?:non-?)?current|deferred"
    r"|federal|state|foreign|domestic|thereafter|additions|disposals|granted|vested|exercised|forfeited|change|\d{4}"
    r"|(?:beginning|ending|opening|closing)? ?balances?(?: .*)?",
    zh="合 ?计|总 ?计|小 ?计|其[他它]|期[初末]余额",
)
