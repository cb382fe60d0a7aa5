"""The English words of arithmetic in prose. Patterns match the text that `sentences` makes."""

import re

from swarm.state.text.folding import any_of, listed
from swarm.state.text.quantities import english


def _words(words: str) -> str:
    return rf"\b{any_of(listed(words))}\b"


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(_words(words))


VERB = _pattern("was were is are rose fell increased decreased")

# Changes.
RISES = english.ROSE | listed("increase rise growth gain jump higher more")
FALLS = english.FELL | listed("decrease fall decline drop reduction lower less fewer")
EITHER_WAY = listed("improved improvement improving worsened deteriorated changed change moved went")
MULTIPLES = {"doubled": 2, "tripled": 3, "trebled": 3, "quadrupled": 4, "halved": 0.5}
_NOUN = _words("increase rise growth jump decrease fall decline drop reduction improvement change")
_VERB = rf"\b{any_of(english.ROSE | english.FELL | EITHER_WAY - {'improvement', 'change'} | set(MULTIPLES))}\b"
_MOVE = rf"(?:(?:more than|nearly|almost|roughly) )?{_VERB}(?: \w+ly)?"
_A_MOVE = rf"(?:an? |the )?(?:net |total |overall |slight )?{_NOUN}"
_THAT_IS = r"(?:(?:(?:which|this|and) )?(?:was|is|represent\w+|reflect\w+|resulting in|or|for) )?"
_VERSUS = r"(?:(?:as |when )?compared (?:to|with)|versus|vs\.?|against)"
_WHEN = (
    rf"(?:{any_of(english.MONTHS)}\.?|\d+(?:[/-]\d+)*(?:st|nd|rd|th|'s)?|fy ?\d*|[qh][1-4]|fiscal|financial|calendar"
    r"|(?:(?:prior|last|full|half|year|three|six|nine|twelve|\d+)-)?(?:years?|quarters?|months?|weeks?|periods?)(?:'s)?"
    r"|half|year-(?:end|ago|earlier)|end(?:ed|ing)?|ago|earlier|prior|previous|preceding|last|current|same|comparable"
    r"|corresponding|first|second|third|fourth|three|six|nine|twelve|full)"
)
_TIME = rf"(?:(?:in|for|during|at|as|of|on|the|this|a) )*{_WHEN}\b(?:,? (?:(?:in|of|the|for|at) )*{_WHEN}\b)*"
TIME = re.compile(rf"(?<![\w-]){_TIME}")
# What a change is measured from, where no number is given for it.
SINCE = re.compile(
    rf"(?:{_VERSUS}|from|over|on|than) T(?: to T)?(?!\Z)(?! of\Z)|year[- ](?:over|on)[- ]year|yoy|\bfrom T to T"
)
ON_THE_QUARTER = re.compile(
    r"sequential|quarter[- ]o\w+[- ]quarter|(?:previous|prior|last|preceding) (?:quarter|month)"
)
TAIL = r"(?:per (?:\w+ ){0,2}?\w+ |(?!(?:to|from|or|and|of|in|by|up|down|with|compared)\b)[a-z]+ )??"
# The words between two numbers of one change, and the role of the second.
LINKS = [
    (role, re.compile(rf"{TAIL}{link}"))
    for role, link in (
        ("new", r"(?:to(?: reach| a record| a total of)?|reaching|at)"),
        ("old", rf"(?:and )?(?:{_THAT_IS}{_A_MOVE} |{_MOVE} )?(?:from|over|on)(?: the)?"),
        ("old", r"(?:higher|lower|more|less|fewer) than(?: the)?"),
        ("other", rf"(?:{_A_MOVE} |{_MOVE} )?{_VERSUS}(?: the)?"),
        ("other", rf"(?:{_VERSUS}|from) (?P<label>(?:[a-z-]+ ){{1,4}})of"),
        ("change", rf"(?P<also>and )?(?:which |and |was |were |is )?{_MOVE}(?: by)?"),
        ("change", rf"(?P<also>and )?{_THAT_IS}{_A_MOVE} (?:of|by)"),
        ("same", r"(?:or(?: by)?|by|)"),
    )
]
# The words before the first number of a change.
OPENINGS = [
    (role, re.compile(rf"{opening}\Z"))
    for role, opening in (
        ("new", rf"{_MOVE} to"),
        ("old", rf"{_MOVE} from"),
        ("old", rf"{_A_MOVE} (?:in (?:[a-z]+ ){{1,4}})?from"),
        ("old", r"\bfrom"),
        ("change", rf"{_MOVE}(?: by)?"),
        ("change", rf"{_A_MOVE} (?:of|by)"),
    )
]
MOVE = re.compile(rf"{_VERB}|{_NOUN}|\b(?:higher|lower|fewer|(?:more|less)(?= than(?: the)?\Z))")
MOVE_AFTER = re.compile(rf" (?:year-over-year )?(?P<move>{_NOUN}|higher|lower)\b")
A_BEFORE_CHANGE = re.compile(rf"{TAIL}{_THAT_IS}(?:an?|(?:which )?w(?:as|ere)|or|)")
SEQUEL = re.compile(
    rf"(?:the|this|that) (?:(?:represent\w+|was|is) an? )?(?:[APD](?:,? or [APD],?| \([APD]\))? )?(?P<move>{_NOUN})"
    r"(?: of [APD](?:,? or [APD],?| \([APD]\))?)?"
    r"(?:(?P<whole> (?:was|is|resulted|reflect\w+|primarily|mainly)\b|\.)|\b)"
)
# A second measure of a level, or a change on another basis, between the numbers of a change.
ASIDE = re.compile(
    r",? or [PA] (?:of|per) (?:[a-z-]+ ){0,3}?[a-z-]+(?:,|(?=\.| (?:in|for|from|compared|during|at)\b))"
    r"| \((?![APD]\)|(?:up|down|an? \w+ of) [APD]|(?:fy ?)?[\d/]+: A\))[^()]*\)"
    r"|,? (?:or|and) (?:up |down )?P (?:in|at|on an?) (?:constant|organic|local)(?: [a-z]+){1,2}?(?:,|(?= to\b))"
)
# After these, a number is a cause of the change, or is further back than its start.
NOT_THE_START = re.compile(rf"(?! {_TIME}) (?:of|in) [a-z]|[^,;]{{0,12}}\b\w+ years (?:ago|earlier)")
NAMED_START = re.compile(rf"\b(?:from|over|on) {_TIME}")
LAST_YEARS = re.compile(r"\((?:fy ?)?[\d/]+: \Z")
OTHER_BASIS = re.compile(
    _words("""constant organic organically like-for-like real_terms inflation annualised annualized compound cagr
    compounded a_year_on_average per_year per_annum annually average_annual on_average excluding adjusted_for
    adjusting normalised normalized pro_forma local_currency local_currencies currency-neutral currency_neutral
    fx-neutral same-store per_day run_rate seasonally restated budget guidance forecast target expectation""")
    + r"|\bon an? [\w -]{1,30}basis"
)
REASON = _pattern("due driven primarily mainly largely because reflecting as_a_result while but")
# With these, a number may be below zero although it is printed without a sign.
SIGNED = _pattern("""loss losses deficit negative used outflow outflows benefit credit (loss) (expense) (income) gain
    net_expense other_income other_expense use""")
# First is best, so a rank that rises may get a smaller number.
RANK = _pattern("rank ranks ranked ranking rankings place places position positions standing seed league_table tier")

# Parts.
LIST = re.compile(
    r"\b(?:(?P<some>of which|of whom|of th(?:is|at|ese)(?: amounts?| total)?(?=,))"
    r"|(?P<all>(?:compris(?:ing|ed|es)|consist(?:ing|ed|s)|composed|made up|split|divided)"
    r"(?P<hedge> \w+ly)?(?: of| between| into)?)|includ(?:ing|es|ed)(?! in\b))\b"
)
HEDGE = _pattern("primarily mainly principally largely mostly substantially among partly partially such_as")
REST = _pattern("remaining remainder rest balance")
OFFSET = _pattern("offset offsetting less net_of minus partially partly reduced excluding compared versus respectively")
NET = re.compile(
    _words("""income profit earnings ebitda ebit margin result results increase decrease increased decreased change
    growth flow flows activities operations provision tax taxes average per equity working_capital adjustment impact
    adjustments effect charge charges""")
    + rf"|\bnet\b(?! (?:sales|revenue))|{SIGNED.pattern}"
)
NEVER_NEGATIVE = _pattern("""revenue revenues sales turnover employees headcount staff workforce people population
    production output volume volumes shipments deliveries orders backlog price prices customers users subscribers stores
    inventory inventories assets debt borrowings cash_and_cash_equivalents emissions exports imports spending
    expenditure expenditures""")

# Shares.
_NAME = r"(?:[a-z'-]+ ){0,4}?"
_WHICH_IS = r"(?:,? or |,? (?:which |and )?(?:represent\w+|account\w+ for|equal to|made up|making up|was|is) | \()"
_PART = rf"(?P<part>A)(?: [a-z]+)?(?: {_TIME})?{_WHICH_IS}(?P<share>P)\)?,? of "
SHARES = [
    re.compile(pattern)
    for pattern in (
        rf"{_PART}(?:{_NAME}(?:of |\()|(?:(?:the|our|its|a|total) )*)(?P<base>A)",
        r"(?P<part>A) (?:[a-z]+ )?(?:out )?of (?:(?:the|our|its|a total of) )?(?P<base>A)(?: [a-z]+){0,2}"
        r"(?:,? or | \()(?P<share>P)(?! (?:of|more|less))",
        rf"(?P<share>P) of {_NAME}(?:of )?(?P<base>A)(?: [a-z]+)?(?:, or | \()(?P<part>A)(?! per)",
        rf"\bof (?:the|our|its) {_NAME}(?P<base>A)(?: [a-z]+){{0,3}}, (?P<part>A)(?:,? or | \()(?P<share>P)(?! of)",
        r"(?P<base>A)(?: [a-z]+){0,2},? of (?:which|whom) (?P<part>A)(?:,? or | \()(?P<share>P)(?! of)",
        rf"(?P<part>A) on {_NAME}(?:revenues?|sales) of (?P<base>A), "
        rf"(?:for |giving )?an? {_NAME}margin of (?P<share>P)",
    )
]
_RATE = (
    r", (?:for |giving )?an? (?:response|participation|completion|pass|renewal|success|acceptance) rate of (?P<share>P)"
)
RATES = [
    re.compile(pattern + _RATE)
    for pattern in (
        r"(?P<part>A) (?:[a-z]+ )?(?:out )?of (?:the |our |its )?(?P<base>A)(?: [a-z]+){0,3}",
        r"\b(?:invited|surveyed|contacted|asked|sent to) (?P<base>A)(?: [a-z]+){0,2},? (?:and|of whom|of which) "
        r"(?P<part>A) (?:responded|replied|answered|took part)",
    )
]
SHARE_OF_A_NAME = re.compile(
    rf"{_PART}(?:(?:the|our|its) )?(?P<name>{_NAME}[a-z]+)(?=[,.;)]| (?:in|for|during|at|and|compared|versus)\b)"
)
SHARE_VERB = _pattern("accounted accounts accounting represented represents representing contributed made_up share")
BOUNDED_RATE = re.compile(
    r"\b(?P<name>(?:utili[sz]ation|occupancy|unemployment|literacy|vacancy|graduation|response|turnout|pass)(?: rate)?"
    r"|market share|share of (?:total )?(?:revenue|sales)|load factor|gross margin|ownership interest)"
    r"(?: (?:was|is|of|at|reached|stood at|averaged|(?:rose|increased|grew|improved|fell) to))+ \Z"
)
WHOLE_GROUP = re.compile(
    r" of (?:(?:the|our|its|all|total|net|consolidated) )*"
    r"(?P<name>revenues?|sales|employees|workforce|staff|respondents|customers|population|households|votes|total)\b"
    r"(?! (?:growth|increase|decrease|decline|target|in the prior|[a-z]+ (?:growth|increase)))"
)
MAY_EXCEED = re.compile(
    _words("""expense expenses cost costs spending spend debt target budget plan prior previous last retention growth
    increase decrease investment expenditure expenditures backlog orders research development marketing compensation""")
    + f"|{SIGNED.pattern}"
)
TRADE = "exports", "imports", "surplus|deficit"
TRADE_NAME = re.compile(r"\b(exports|imports|surplus|deficit) (?:of|were|was|totall?ed|reached|stood at) \Z")
