"""The report's own words, in each language that it can be written in."""

from swarm.config.models import Language

_PHRASES = {  # English, then Chinese.
    "title": ("Audit of {}", "审核报告：{}"),
    "verdict": (
        "**{errors}, {warnings}.** {facts} from {sources}. {checks} passed and {failed} failed. "
        "Completeness is {share}.",
        "**{errors}，{warnings}。** 从 {sources}中得到 {facts}。{checks}通过，{failed} 项未通过。完整度为 {share}。",
    ),
    "goal_met": ("{}", "所有来源均已处理，没有未填的必填字段。"),
    "stalled": ("{}", "连续两轮没有新增事实，仍有缺口。"),
    "review": ("**This result is marked for review.**", "**此结果需要复核。**"),
    "findings": ("Findings", "发现的问题"),
    "no findings": (
        "None. A figure that is stated once and is part of no total cannot be checked.",
        "无。只出现一次且不属于任何合计的数字无法核对。",
    ),
    "finding": ("{}. {} ({}), {}", "{}. {}（{}），{}"),
    "error": ("Error", "错误"),
    "warning": ("Warning", "警告"),
    "sum": ("sum", "合计"),
    "conflict": ("conflict", "冲突"),
    "change": ("change", "变动"),
    "share": ("share", "占比"),
    "finding columns": ("Subject|Period|As printed|Where|Quote", "项目|期间|原文数字|出处|引文"),
    "more numbers": ("The other numbers that take part are in result.json.", "其余相关数字见 result.json。"),
    "fields": ("Required fields", "必填字段"),
    "field columns": ("Field|Status", "字段|状态"),
    "filled": ("filled", "已填"),
    "disputed": ("disputed", "有争议"),
    "missing": ("missing", "缺失"),
    "summary": ("Summary", "摘要"),
    "by a model": (
        "A model wrote this part, and code checked its figures and citations. Sentences dropped: {}.",
        "本部分由模型撰写，其中的数字和引用已由程序核对。删去的句子：{} 句。",
    ),
    "unwritten": ("Sections that the model failed to write: {}.", "模型未能写出的小节：{} 个。"),
    "lossy": ("Some material was left out to fit the model's limits.", "受模型长度限制，部分材料未被采用。"),
    "formula": ("(computed: {})", "（计算：{}）"),
    "facts": ("Key facts", "主要事实"),
    "fact columns": ("Subject|Period|Value|As printed|Where", "项目|期间|数值|原文数字|出处"),
    "all facts": ("All facts, with their quotes, are in facts.csv.", "全部事实及其引文见 facts.csv。"),
    "no facts": ("No fact was found.", "未找到任何事实。"),
    "no label": ("(no label)", "（无名称）"),
    "legend": (
        "† A model chose this label. The figure itself is read from the source by code.",
        "† 此名称由模型给出。数字本身由程序从来源中读取。",
    ),
    "statements": ("Statements", "陈述"),
    "about statements": (
        "Each is shown beside the source's own words, which are what counts.",
        "每条陈述旁附有来源原文，以原文为准。",
    ),
    "by role": ("Proposed by {}", "由 {} 提出"),
    "statement columns": ("Statement|Details|Quote|Where", "陈述|详情|引文|出处"),
    "more statements": ("The other statements are in result.json.", "其余陈述见 result.json。"),
    "gaps": ("Gaps", "缺口"),
    "pending": ("Held back as pending, with reasons in result.json: {}.", "暂未采纳：{}，原因见 result.json。"),
    "none": ("None.", "无。"),
    "sources": ("Sources", "来源"),
    "not read": ("not read", "未读取"),
    "accessed": ("accessed {}", "访问于 {}"),
    "range": (" to ", " 至 "),
    "M": ("{} months to {}", "截至{1}的{0}个月"),
    "W": ("{} weeks to {}", "截至{1}的{0}周"),
    "about": ("about", "约"),
    "more_than": ("more than", "超过"),
    "at_least": ("at least", "至少"),
    "less_than": ("less than", "不足"),
    "at_most": ("at most", "不超过"),
    "decrease": ("decrease", "下降"),
    "forecast": ("forecast", "预计"),
}
CHINESE_NOUNS = {
    "error": "个错误",
    "warning": "个警告",
    "fact": "条事实",
    "source": "个来源",
    "check": "项检查",
    "item": "项",
}


def phrase(key: str, language: Language) -> str:
    """A word that is not listed, such as a new kind of finding, stays as it is."""
    return _PHRASES.get(key, (key, key))[language == "zh"]
