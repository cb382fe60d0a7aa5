"""The Chinese words of quantities, in simplified characters."""

from swarm.state.facts import Bound
from swarm.state.text.folding import any_of, listed, spellings

DIGITS = dict(zip("零一二三四五六七八九〇两", "012345678902", strict=True))
TO_DIGITS = str.maketrans(DIGITS)
# Powers of ten.
SCALES = {"百": 2, "千": 3, "万": 4, "十万": 5, "百万": 6, "千万": 7, "亿": 8, "十亿": 9, "百亿": 10, "千亿": 11}
SCALES |= {"万亿": 12}
PARTS_OF = {"百分之": 0, "千分之": -1, "万分之": -2}  # To a percentage.

RATIOS = spellings({"pp": "个百分点 百分点", "bps": "个基点 基点", "‰": "个千分点"})
DURATIONS = spellings({
    "year": "年 周年 岁 周岁",
    "month": "个月",
    "week": "周 星期 个星期",
    "day": "天 个工作日",
    "hour": "小时 个小时",
    "minute": "分钟",
    "second": "秒 秒钟",
})  # fmt: skip
MEASURES = spellings({
    "times": "倍",
    "km": "公里 千米",
    "m": "米 公尺",
    "cm": "厘米 公分",
    "mm": "毫米",
    "mile": "英里",
    "ft": "英尺",
    "inch": "英寸",
    "sq m": "平方米 平米",
    "sq km": "平方公里 平方千米",
    "cu m": "立方米",
    "hectare": "公顷",
    "kg": "公斤 千克",
    "g": "克",
    "mg": "毫克",
    "tonne": "吨 公吨",
    "lb": "磅",
    "oz": "盎司",
    "litre": "升 公升",
    "ml": "毫升",
    "gallon": "加仑",
    "barrel": "桶",
    "W": "瓦",
    "kW": "千瓦",
    "MW": "兆瓦",
    "kWh": "千瓦时 千瓦小时",
    "kV": "千伏",
    "kcal": "千卡",
    "kJ": "千焦",
    "kPa": "千帕",
    "°C": "摄氏度",
    "°F": "华氏度",
    "KB": "千字节",
    "MB": "兆字节",
    **{word: word for word in sorted(listed("亩 斤 两 里 海里 尺 寸 微克 字节 比特 吨公里 人公里 标准箱 吨标准煤"))},
})  # fmt: skip
KILO = any_of(word for word in MEASURES if word.startswith("千"))  # In these, 千 is no scale.
# Measure words for things that are counted. After a lone 一 they are only an article.
COUNTERS = listed("""
    个 人 人次 户 家 辆 台 套 件 项 次 所 座 条 张 名 位 只 头 羽 册 份 部 架 艘 股 笔 起 处 种 场 间 枚 篇 例 宗 块
    片 批 箱 支 株 栋 幢 台次 架次 场次 批次 度
""")

BOUNDS_BEFORE: dict[Bound, frozenset[str]] = {
    "about": listed("约 约为 大约 大约为 约有 约合 约达 近 将近 接近"),
    "more_than": listed("超过 超 逾 高于 大于 多于 突破"),
    "at_least": listed("至少 不低于 不少于 不小于"),
    "less_than": listed("不足 不到 低于 少于 小于 不满"),
    "at_most": listed("不超过 未超过 不高于 不多于 最多 至多"),
}
BOUNDS_AFTER: dict[Bound, frozenset[str]] = {
    "about": listed("左右 上下"),
    "at_least": listed("以上 及以上 或以上"),
    "at_most": listed("以下 及以下 以内"),
}
NOT_BOUNDS = listed("节约 合约 签约 履约 违约 条约 预约 契约 最近 附近 商超")

ROSE = listed("增长 增加 上升 上涨 提高 提升 增 涨 多增 加快 扩大 回升 净增 增产 升值 上调")
FELL = listed("下降 减少 下跌 降低 下滑 回落 降 减 跌 少增 放缓 收窄 缩小 减产 贬值 下调")

REFERENCES = listed("第 附注 注 注释 附表 附件 图表 编号 代码 邮编 邮政编码 电话 传真 证号 账号")
# 成 and 折 start these words, and are then no tenths.
NOT_TENTHS = listed("成员 成立 成为 成本 成功 成果 成长 成交 成品 成人 成年 成分 成不 成套 成绩 折旧 折合 折算 折叠")
