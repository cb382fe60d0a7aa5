"""How money is written. A name that several countries share is a unit of its own, not a guessed code."""

from swarm.state.text.folding import listed, spellings

CODES = listed("""
    USD EUR GBP JPY CNY HKD TWD CAD AUD NZD SGD CHF SEK NOK DKK INR KRW RUB BRL MXN ZAR ILS PLN CZK HUF TRY THB IDR
    MYR PHP VND AED SAR QAR EGP NGN KES ARS CLP COP PKR UAH BTC
""")

# Case matters here. These stand before a number, and all but the local abbreviations also after it.
SIGNS = {code: code for code in sorted(CODES)} | spellings({
    "USD": "$ US$ US_$ U.S.$ U.S._$ $US USD$ USD_$",
    "EUR": "€",
    "GBP": "£ GB£",
    "¥": "¥",  # Yen or yuan.
    "JPY": "JP¥",
    "CNY": "RMB Rmb CN¥ RMB¥ 人民币",
    "HKD": "HK$ $HK 港币",
    "TWD": "NT$ NTD 新台币",
    "CAD": "C$ CA$ CAD$ Cdn$ CDN$ $C",
    "AUD": "A$ AU$ AUD$ $A $AU",
    "NZD": "NZ$ $NZ",
    "SGD": "S$",
    "BRL": "R$",
    "MXN": "MX$ Mex$",
    "INR": "₹",
    "KRW": "₩",
    "RUB": "₽",
    "ILS": "₪ NIS",
    "TRY": "₺",
    "THB": "฿",
    "VND": "₫",
    "PHP": "₱",
    "NGN": "₦",
})  # fmt: skip
# "PS" and "Y=" are what is left of £ and ¥ in text that was reduced to ASCII.
SIGNS_BEFORE = SIGNS | spellings({"rupee": "Rs Rs.", "MYR": "RM", "IDR": "Rp", "GBP": "PS", "¥": "Y="})

NAMES = spellings({
    "USD": "dollar dollars us_dollar us_dollars u.s._dollar u.s._dollars usd bucks 美元 美金",
    "EUR": "euro euros eur 欧元",
    "GBP": "pounds_sterling pound_sterling british_pounds sterling gbp 英镑",
    "JPY": "yen japanese_yen 日元 日圆",
    "CNY": "yuan chinese_yuan renminbi rmb 元 圆 元人民币 人民币 块钱",
    "HKD": "hong_kong_dollars 港元 港币 元港币",
    "TWD": "taiwan_dollars new_taiwan_dollars 台币 新台币 元新台币 元台币",
    "CAD": "canadian_dollar canadian_dollars 加元",
    "AUD": "australian_dollar australian_dollars 澳元",
    "NZD": "new_zealand_dollars 纽元 新西兰元",
    "SGD": "singapore_dollars 新加坡元",
    "CHF": "swiss_franc swiss_francs 瑞士法郎",
    "SEK": "swedish_kronor swedish_crowns kronor",
    "NOK": "norwegian_kroner norwegian_crowns",
    "DKK": "danish_kroner danish_crowns",
    "INR": "indian_rupees",
    "KRW": "korean_won 韩元",
    "RUB": "rouble roubles ruble rubles 卢布",
    "BRL": "reais",
    "ZAR": "rand",
    "ILS": "shekel shekels",
    "PLN": "zloty zlotys",
    "THB": "baht 泰铢",
    "BTC": "bitcoin bitcoins 比特币 个比特币",
    "rupee": "rupee rupees 卢比",
    "peso": "peso pesos 比索",
    "franc": "franc francs 法郎",
    "cent": "cent cents ¢ 美分",
    "pence": "pence 便士",
})  # fmt: skip

MONEY = frozenset(SIGNS_BEFORE.values()) | frozenset(NAMES.values())


def is_currency(unit: str | None) -> bool:
    """A coin is not one: no caption's "in millions" is meant for pence."""
    return unit in MONEY and unit not in ("cent", "pence")
