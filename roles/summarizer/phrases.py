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
        "None. That says nothing about the numbers that could not be checked.",
        "无。无从核对的数字不在此列。",
    ),
    "finding": ("{}. {} ({}), {}", "{}. {}（{}），{}"),
    "error": ("Error", "错误"),
    "warning": ("Warning", "警告"),
    "sum": ("sum", "合计"),
    "conflict": ("conflict", "冲突"),
    "unit": ("unit", "单位"),
    "change": ("change", "变动"),
    "share": ("share", "占比"),
    "impossible": ("impossible", "不可能的数值"),
    "finding columns": ("Subject|Period|As printed|Where|Quote", "项目|期间|原文数字|出处|引文"),
    "more numbers": ("The other numbers that take part are in result.json.", "其余相关数字见 result.json。"),
    "fields": ("Required fields", "必填字段"),
    "field columns": ("Field|Status", "字段|状态"),
    "filled": ("filled", "已填"),
    "disputed": ("disputed", "有争议"),
    "missing": ("missing", "缺失"),
    "subject": ("Subject", "项目"),
    "in doubt": ("in doubt", "存疑"),
    "about doubts": (
        "A figure that is disputed takes part in an error, and one in doubt in a warning. See the findings.",
        "“有争议”的数字涉及错误，“存疑”的数字涉及警告，详见“发现的问题”。",
    ),
    "summary": ("Summary", "摘要"),
    "by a model": (
        "A model wrote this part, and code checked its figures, words and citations. Sentences dropped: {}.",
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
        "Each is a sentence of its source, word for word.",
        "每条陈述都是来源中的原句。",
    ),
    "by role": ("Proposed by {}", "由 {} 提出"),
    "statement columns": ("Statement|Details|Where", "陈述|详情|出处"),
    "more statements": ("The other statements are in result.json.", "其余陈述见 result.json。"),
    "gaps": ("Gaps", "缺口"),
    "pending": ("Held back as pending, with reasons in result.json: {}.", "暂未采纳：{}，原因见 result.json。"),
    "also": ("Also: ", "另外："),
    "coverage": ("Coverage", "覆盖情况"),
    "about coverage": (
        "Of the numbers read, {:,} agree with others, {:,} are disputed, and {:,} could not be checked against any. "
        "A page that is not listed has no number.",
        "读到的数字中，{:,} 个与其他数字相符，{:,} 个有争议，{:,} 个无从核对。未列出的页没有数字。",
    ),
    "coverage columns": ("Source|Page|Agreed|Disputed|Unchecked", "来源|页|相符|有争议|未核对"),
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
