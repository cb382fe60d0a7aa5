"""The words that label a quantity in a sentence, in English and then in Chinese."""

from swarm.state.text.folding import listed, spellings
from swarm.state.text.quantities import english

# "Revenue was 5."
LINKS = listed("""was were is are stood_at stands_at totaled totalled totals totaling totalling reached reaches
    amounted_to amounts_to came_to came_in_at equaled equalled remained remained_at remains hit be been reach total
    numbered exceeded surpassed topped""")
SHARE_VERBS = listed("made_up make_up makes_up accounted_for account_for accounts_for represented represents")
MOVES = english.ROSE | english.FELL | listed("increase decrease grow rise fall decline")
FALLS = english.FELL | listed("decrease decline fall drop reduction lower less fewer")
CHANGE_NOUNS = listed("increase decrease rise fall decline drop growth reduction improvement")
AUXILIARIES = listed("has have had also still now then again only just further therefore both each currently")
FORECASTS = listed("""expect expects expected forecast forecasts forecasted projected projects anticipate anticipates
    anticipated will plans plan_to aims outlook guidance target targets""")
CONDITIONS = listed("if would could may might assuming hypothetical")
# "We had 5 stores." The verb adds nothing to the subject.
HOLDS = listed("""had has have employed employs employ operated operates operate reported reports posted recorded
    generated achieved delivered recognized recognised earned with expect expects forecasts anticipates""")
PAST_VERBS = listed("sold paid spent bought built made held won lost took left met")
ADJECTIVES = listed("adjusted diluted deferred consolidated restated accrued unrecognized weighted fixed")
ROUGHLY = listed("a_total_of a_record just only a_further another in_the_range_of a_range_of between slightly")
COMPARISONS = listed("compared_to compared_with as_compared_to as_compared_with versus vs vs. against from")
REASONS = listed("""totaling totalling due driven primarily mainly largely mostly partially partly
    because reflecting as_a_result led
    which while but and or with as after when respectively including compared versus vs against up down driven on_higher
    on_lower on_strong according thanks despite""")
ASIDES = listed("""however in_addition additionally also overall meanwhile in_total as_a_result furthermore moreover
    therefore in_summary finally again as_noted_above as_noted as_reported""")
OWNERS = listed("we our the_company company the_group group the_firm firm the_business it its they their management")
POINTERS = listed("this these that those such it they which there he she we you i each remaining other another who")
VAGUE = listed("""amount amounts total balance balances value number figure rate cost costs price increase decrease
    change result results rest remainder difference share average portion impact effect expense expenses
    charge term limit""")
# Every part of a business has these, so a heading that names a part narrows them.
MEASURES = listed("""revenue revenues sales net total operating gross income profit profits margin loss expenses costs
    earnings ebitda ebit turnover employees headcount staff orders segment growth percentage""")
GENERAL_HEADINGS = listed("""results result overview summary highlights financials finances review
    performance report annual quarterly interim quarter year fiscal half operations discussion analysis introduction
    outlook guidance consolidated figures letter statement statements note notes item part
    general background conclusion conclusions people workforce human employees about appendix update details detail
    message shareholders page section chapter commentary facts memo release press executive
    profitability liquidity our first second third fourth full draft final
    kpi metric indicator measure number statistic stats data dashboard scorecard snapshot glance headline takeaway
    survey study audit assessment finding observation recommendation decision action step agenda minutes meeting call
    briefing brief presentation plan budget target goal objective priority progress status strategy risk issue question
    answer faq comment remark context purpose scope method methodology assumption abstract recap correction addendum
    annex attachment miscellaneous news trend achievement challenge board ceo cfo chair chairman director investor
    week weekly month monthly""")
PARTS = listed("""segment division region regional geography geographic subsidiary branch brand product service unit
    market""")
# "The auditor said that revenue was 5" states the revenue as plainly as the clause alone.
SAYS = listed("""said says stated states confirmed confirms reported reports noted notes announced added explained
    wrote told_us showed shows mentioned repeated""")
SPEAKERS = listed("""the a he she later earlier afterwards today yesterday ceo cfo coo chief executive financial finance
    officer director directors chair chairman president treasurer controller accountant auditor auditors board
    spokesperson report memo accounts""")
BLAND = listed("business company group financial finance key management trading other cost cash operation")
# After "and", these go on with a noun phrase: "cash and cash equivalents", "research and development".
SECOND_HALVES = listed(
    "cash development equipment administrative marketing amortization amortisation benefits services"
)
BASES = spellings({
    "adjusted": "adjusted as_adjusted 调整后 经调整",
    "non-gaap": "non-gaap non-ifrs",
    "restated": "restated as_restated 重述后 追溯调整后",
    "previously reported": "previously_reported as_previously_reported originally_reported 调整前",
    "pro forma": "pro_forma pro-forma",
    "organic": "organic organically like-for-like",
    "underlying": "underlying",
    "budget": "budgeted",
    "constant currency": "constant_currency constant-currency constant_exchange_rates",
    "constant prices": "constant_prices real_terms 不变价格 不变价 可比价格 可比价 扣除价格因素",
    "sequential": "sequentially quarter-on-quarter quarter-over-quarter 环比",
})  # fmt: skip
LEGAL_FORMS = listed(
    "inc incorporated corp corporation ltd limited plc llc co ag gmbh se sa s.a nv n.v ab holdings group"
)
AFTER_A_NAME = listed("""announces reports annual_report annual_results quarterly_report interim_report results
    financial_results financial_report earnings press_release""")

HAN_LINKS = listed("为 是 达 达到 共 共计 合计 总计 累计 有 共有 约 已 则 仅 高达 实现 完成 了 分别 人民币 的")
HAN_LEADS = listed("""其中 本公司 公司 本集团 集团 我国 全市 全省 全县 全区 实现 完成 共实现 共完成 累计实现
    累计完成 共有 拥有 现有
    共 有 而 但 且 此外 同时 另外 的 预计 初步核算 经核算 据统计""")
HAN_FORECASTS = listed("预计 预期 力争 有望 将达")
HAN_MEASURES = listed("""收入 利润 值 额 量 率 数 人口 人员 支出 投资 成本 费用 面积 资产 负债 价格 比重
    员工 储备 收益 现金 款
    里程 能力 保费""")
HAN_BARE_MEASURES = listed("总产量 产量 面积 总额 金额 总量 总数 数量 增加值 产值 单产 余额 比重 比例 总计 合计 投资")
HAN_FLOWS = listed("产量 收入 利润 增加值 产值 销售 出栏 支出 新增")
HAN_PART_MEASURES = listed("营业收入 收入 净利润 营业利润 毛利率 营业成本 销售额 员工")
HAN_GENERAL_HEADINGS = listed(
    """综合 概 情况 业绩 经营 财务 报告 摘要 总 分析 指标 数据 年 季度 说明 回顾 收入 利润 人员 员工
    纪要 备注 结论 要点 调查 附录"""
)
HAN_NOT_IN_A_NAME = listed("本公司 本集团 该 子公司 母公司 上市 归属 全 年 保险公司 证券公司 其 对 与 向 的 报告 我")
