"""The page's own words. A text with "|" has its singular first, and `{0}` is the number that chooses."""

from functools import cache

from swarm.config.models import Language
from swarm.roles.summarizer.phrases import phrase

_OF_THE_REPORT = (
    *("error", "warning", "findings", "no findings", "no facts", "nothing found", "gaps", "sources", "none"),
    *("answer", "summary", "actions", "confidence", "high", "medium", "low", "not read", "legend", "no label"),
    *("finding columns", "fact columns", "action columns", "snippet source", "tool source", "memory source"),
)
_PHRASES = {  # English, then Chinese.
    "skip": ("Skip to the content", "跳到正文"),
    "views": ("Views", "视图"),
    "verdict": ("Verdict", "结论"),
    "report": ("Report", "报告"),
    "facts": ("Facts", "事实"),
    "run": ("Sources and run", "来源与运行"),
    "back": ("← Back", "← 返回"),
    "not here": ("This report has nothing at that link.", "本报告中没有该链接所指的内容。"),
    "no report": ("No report was written.", "未生成报告。"),
    "more": ("Show more ({0} left)", "显示更多（还有 {0} 项）"),
    "comma": (", ", "，"),
    # The verdict.
    "errors": ("{0} error|{0} errors", "{0} 个错误"),
    "warnings": ("{0} warning|{0} warnings", "{0} 个警告"),
    "clean": ("No contradiction was found", "未发现矛盾"),
    "unchecked all": ("Nothing could be checked", "没有可核对的数字"),
    "clean in part": ("No contradiction so far, but the check is incomplete", "暂未发现矛盾，但核对并不完整"),
    "all dismissed": ("Every finding is dismissed", "所有问题均已排除"),
    "failed": ("The task failed", "任务失败"),
    "answered": ("Answered from {0} fact|Answered from {0} facts", "依据 {0} 条事实作答"),
    "review": ("This result is marked for review.", "此结果需要复核。"),
    "open gaps": ("{0} gap|{0} gaps", "{0} 个缺口"),
    "to review": ("{0} to review", "{0} 个待审"),
    "decided": ("{0} confirmed, {1} dismissed", "{0} 个已确认，{1} 个已排除"),
    "numbers": ("Numbers", "数字"),
    "agreed": ("agreed", "相符"),
    "disputed": ("disputed", "有争议"),
    "unchecked": ("unchecked", "未核对"),
    "statement": ("statement", "陈述"),
    "completeness": ("Completeness", "完整度"),
    "checks": ("{0} check passed, {1} failed|{0} checks passed, {1} failed", "{0} 项检查通过，{1} 项未通过"),
    "cost": ("Cost", "费用"),
    "no cost": ("None", "无"),
    "no model": ("No model was called.", "未调用模型。"),
    "tokens": ("{0} token|{0} tokens", "{0} 个词元"),
    "calls": ("{0} call|{0} calls", "{0} 次调用"),
    "cached": ("{0} from the cache", "{0} 次来自缓存"),
    "no price": ("no price is set", "未设置价格"),
    # A finding.
    "position": ("Finding {0} of {1}", "第 {0} 个问题，共 {1} 个"),
    "previous": ("Previous", "上一个"),
    "next": ("Next", "下一个"),
    "also": ("Also fails: ", "同时未通过："),
    "culprit": ("likely wrong", "最可能有误"),
    "lends": ("gives the scale or unit", "提供数量级或单位"),
    "taking part": ("The numbers that take part", "参与核对的数字"),
    "rows": ("⋯ {0} more row|⋯ {0} more rows", "⋯ 还有 {0} 行"),
    "crop": ("As printed on {0}", "{0}的原样"),
    "enlarge": ("Enlarge", "放大"),
    "unboxed": (
        "{0} number could not be located for certain, and has no box.|"
        "{0} numbers could not be located for certain, and have no box.",
        "有 {0} 个数字无法确定位置，未加框。",
    ),
    "crops left out": (
        "To keep this file small, {0} picture of a PDF page is left out. Its text is shown.|"
        "To keep this file small, {0} pictures of PDF pages are left out. Their text is shown.",
        "为控制文件大小，省略了 {0} 张 PDF 页面截图，其文字照常显示。",
    ),
    "crops failed": (
        "{0} picture of a PDF page could not be drawn. Its text is shown.|"
        "{0} pictures of PDF pages could not be drawn. Their text is shown.",
        "有 {0} 张 PDF 页面截图未能生成，其文字照常显示。",
    ),
    # Decisions.
    "decision": ("Decision", "审核决定"),
    "confirm": ("Confirm", "确认"),
    "dismiss": ("Dismiss", "排除"),
    "clear": ("Clear", "清除"),
    "confirmed": ("Confirmed", "已确认"),
    "dismissed": ("Dismissed", "已排除"),
    "note": ("Note", "备注"),
    "note alone": ("A note is saved only with a decision.", "确认或排除后，备注才会保存。"),
    "notes left": (
        "Downloaded without {0} note that has no decision|Downloaded without {0} notes that have no decision",
        "已下载，但未包含 {0} 条没有审核决定的备注",
    ),
    "gone": ("Decided earlier, and no longer found", "此前已审核、本次未再出现的问题"),
    "unseen": ("Decided earlier, and not seen in this incomplete check", "此前已审核、在本次不完整的核对中未见的问题"),
    "save": ("Save decisions", "保存审核决定"),
    "unsaved": ("{0} unsaved change|{0} unsaved changes", "{0} 处修改未保存"),
    "saved": ("Downloaded as decisions.json", "已下载 decisions.json"),
    # Facts.
    "search": ("Search", "搜索"),
    "search hint": ("A name, a figure or words of the quote", "名称、数字或引文中的词语"),
    "source": ("Source", "来源"),
    "period": ("Period", "期间"),
    "unit": ("Unit", "单位"),
    "status": ("Status", "状态"),
    "any": ("All", "全部"),
    "not stated": ("Not stated", "未注明"),
    "matches": ("{1} of {0} fact|{1} of {0} facts", "共 {0} 条事实，符合 {1} 条"),
    "several": ("A fact that stands in several places is several numbers.", "一条事实出现在多处时，计为多个数字。"),
    "evidence": ("Evidence", "证据"),
    # Gaps, sources and the run.
    "page": ("p. {0}", "第 {0} 页"),
    "pending": ("Held back", "暂未采纳"),
    "about pending": ("These were proposed as facts and refused.", "以下内容曾被提出，但未通过检查。"),
    "pending columns": ("Where|As printed|Subject|Reason", "出处|原文|项目|原因"),
    "source columns": ("Id|Source|Facts|Accessed", "编号|来源|事实|访问日期"),
    "new facts": ("New facts per round", "每轮新增事实"),
    "round": ("Round {0}", "第 {0} 轮"),
    "role tokens": ("Tokens by role", "各角色的词元用量"),
    "input": ("input", "输入"),
    "output": ("output", "输出"),
    "unconfirmed": ("unconfirmed", "未确认"),
    "role time": ("Time by role", "各角色的用时"),
    "about time": ("Summed over jobs, many of which run at once.", "各作业用时之和，其中许多是并行的。"),
    "seconds": ("{0} s", "{0} 秒"),
    "queued": ("{0} job, {1} s in queues|{0} jobs, {1} s in queues", "{0} 个作业，排队 {1} 秒"),
    "unrecorded": ("Nothing was recorded.", "没有记录。"),
}


@cache
def interface(language: Language) -> dict[str, str]:
    own = {key: texts[language == "zh"] for key, texts in _PHRASES.items()}
    return own | {key: phrase(key, language) for key in _OF_THE_REPORT}
