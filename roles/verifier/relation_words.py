"""The words by which a table says that one row or column is worked out from others, or cannot be, by language."""

import re

from swarm.roles.extractor.table_words import MONTH, either

# Totals, and what is taken off on the way to them.
LESS = either(en="less|minus|deduct", zh="减[:：]")
LESS_THAN = either(en="less than")
DEDUCTION = either(
    en="costs?|expenses?|allowances?|discounts?|returns?|refunds?|depreciation|amorti[sz]ation|tax(?:es)?|eliminations?"
    "|liabilities|payments?|treasury|loss(?:es)?",
    zh="成本|费用|税金|支出|减值损失|准备|折旧|抵[销消]|库存股",
)
SALES = either(en="(?:total )?(?:net )?(?:sales|revenues?|turnover)", zh="(?:营业|销售|主营业务)收入")
COST_OF_SALES = either(
    en="(?:less:? )?(?:total )?(?:costs? of (?:sales|revenues?|goods sold)|cogs)",
    zh="(?:减[:：])?(?:营业|销售|主营业务)成本",
)
GROSS_PROFIT = either(en="gross (?:profit|margin)", zh="毛利[润额]?")
TOTAL_COLUMN = either(en="totals?|consolidated", zh="合 ?计|总 ?计|小 ?计|共计")
# Figures that do not add up.
RATE = either(
    en=r"prices?|rates?|average|avg|mean|median|ratio|per|margins?|yield|index|eps|life|term|unit cost|score|age"
    r"|high|low|minimum|maximum|min|max",
    zh="价格|单价|均价|平均|人均|每|率|指数|增速|增长|增幅",
)
RATE_NAME = either(en=r"(?:prices?|rates?|ratio|margin|yield|index)$|^average|^median|per", zh="[价率]$|平均|人均|每")
AMOUNT_DESPITE_RATE = either(
    en=r"(?:short|long)[- ]term|term (?:debt|loans?)|(?:fixed|floating|variable)[- ]rate|rate (?:swaps?|contracts?)"
    r"|exchange rate|gross margin$|average (?:[a-z-]+ ){0,3}shares|(?:statutory|federal|tax) rate"
)

CHANGE = either(
    en=r"changes?|chg|increases?|decreases?|incr?|decr?|varia(?:nces?|tions?)|var|growth|decline|diff(?:erences?)?"
    r"|movements?|delta|Δ|[yq][/-]?o?-?[yq]|(?:year|yr\.?|quarter)[- ](?:on|over|to)[- ](?:year|yr|quarter)|vs?"
    r"|versus|compared|fav(?:ou?rable)?|better|b/\(?w|\+/-|\d{4} over \d{4}",
    zh="增减|增长|增幅|增速|增加额|涨跌|变动|变化|差额|差异|同比|环比|[比较]上|[比较][年期]初",
)
# What may stand beside those words in a label that names no subject of its own.
CHANGE_FILLER = either(
    en=r"percent(?:age)?|pct|points?|pts?|from|over|prior|previous|last|annual|rate|unfav(?:ou?rable)?|worse|reported",
    zh="本?报告期末?|本[期年]末?|[年期]度?[末初]?|同期|幅度|比例|[率额比上]",
)
# A change that does not follow from the printed amounts.
OTHER_BASIS = either(
    en=r"constant|cc|cer|organic(?:ally)?|like[- ]for[- ]like|lfl|comp|comparable|normali[sz]ed|real|cagr|compound"
    r"|local currenc(?:y|ies)|(?:currency|fx)[- ](?:neutral|adjusted)|(?:ex|excl|excluding)\.?[- ](?:fx|currency)"
    r"|adjusted for (?:currency|inflation)|annuali[sz]ed|same[- ]store|gdp|gross domestic product",
    zh="不变价|可比|同口径|扣除价格|实际增|年均|复合|生产总值|增加值|第[一二三]产业",
)
# Only in a column's header: a row of "underlying profit" changes like any other.
OTHER_BASIS_COLUMN = either(en="underlying|operational|due to|volume|price|mix|currency|fx|pro[- ]?forma")
SHARE = either(
    en=r"(?:%|percent(?:age)?|per cent|proportion|share) ?(?:of|to)|share|mix|weight(?:ing)?|proportion|percent(?:age)?"
    r"|margin|effective (?:income )?tax rate",
    zh="占|比重|比例|构成|份额|利润?率|费用率|负债率",
)
# A share of a whole that holds it. Costs may well be 140% of revenue.
PART_OF_WHOLE = either(
    en=r"(?:%|percent(?:age)?|proportion|share) of (?:the )?total(?=\W*(?:\d{4}\W*)?$)|market share|ownership"
    r"|^share(?=\W*$)",
    zh="比重|占比|市场份额|持股比例",
)
STAKE = either(en="ownership", zh="持股")  # Stakes in several companies add up to nothing.
OF_REVENUE = either(en=r"(?:of|to) (?:total |net |operating ){0,2}(?:revenues?|sales|turnover)", zh="占.{0,4}收入?")
TAX_RATE = either(en=r"effective (?:income )?tax rate", zh="实际税率|有效税率")
DATED_BALANCE = either(
    en=rf"(?:balances?,?|outstanding,?|(?:un|non-?)vested,?|as of|at) (?:{MONTH}\.? \d{{1,2}}|\d{{1,2}} {MONTH})",
    zh=r"\d日余额",
)
# Neither a closing balance nor a column that rolls forward, though they stand among those.
PART_OF_BALANCE = either(en="exercisable|expected to vest|available|vested and", zh="可行权")
REVALUED = either(en="intrinsic|fair value|market value", zh="内在价值")
INFLOW = either(
    en="additions?|increases?|granted|issued|acquired|acquisitions?|opened|charged?|provisions?", zh="增加|计提"
)
OUTFLOW = either(
    en=r"less|disposals?|deductions?|reductions?|decreases?|(?:re)?payments?|paid|write-?offs?|written off|used"
    r"|utili[sz](?:ed|ation)|depreciation|amorti[sz]ation|impairments?|vested|exercised|forfeited|cancell?ed|expired"
    r"|settlements?|dividends|withdrawals?|closed|sold",
    zh="减|摊销|折旧|转出|转回|处置",
)
ASSETS = either(en="total assets", zh="资产[总合]计|资产总额|总资产")
LIABILITIES = either(en="total liabilities", zh="负债[总合]计|负债总额|总负债")
_EQUITY = r"(?:(?:share|stock)(?:holder|owner)s?['’]? )?\(?(?:equity|deficit)\)?(?: \(?(?:equity|deficit)\)?)?"
_EQUITY_ZH = r"(?:所有者|股东)权益(?:（或股东权益）)?[总合]计"
EQUITY = either(en=f"total {_EQUITY}", zh=_EQUITY_ZH)
BOTH_CLAIMS = either(
    en=rf"total (?:liabilities(?:,[a-z ,-]+)? (?:and|&) {_EQUITY}|{_EQUITY} (?:and|&) liabilities)",
    zh=f"负债[和及与]{_EQUITY_ZH}",
)
# The rows of the standard Chinese income statement.
FORM_REVENUE = re.compile("营业总收入")
FORM_COST = re.compile("营业总(?:成本|支出)")
FORM_PROFIT = re.compile("营业利润(?!率)")
FORM_STEP = re.compile("[一二三四五六七八九十]、")
FORM_GAIN = re.compile("^[加减][:：]|收益")
FORM_LOSS = re.compile("减值损失")
FORM_DETAIL = re.compile("利息(?:费用|收入)|对联营|以摊余成本")  # Parts of the row above them.
