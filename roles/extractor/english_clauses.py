"""Label the quantities of an English sentence, left to right.

The words before a quantity either tie it to the statement before ("to", "compared with", ", up") or open a clause
with a subject of its own. The words after it may date it or narrow its subject.
"""

import re

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.english_phrases import is_bare_opening, leading_noun, topic_of, trailing_noun
from swarm.roles.extractor.entities import named_entity
from swarm.roles.extractor.marking import TIME, Gap, Time, without_times
from swarm.roles.extractor.statements import BASIS, Statement, Topic, bases_in, unknown
from swarm.state.text.currencies import MONEY
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import Quantity


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_VERBS = {"was", "were", "is", "are"}
_REACH = 300  # A subject is not looked for further back than this.
_MOVE, _NOUN = any_of(words.MOVES), any_of(words.CHANGE_NOUNS)
_ROUGHLY = _pattern(rf"(?:(?:^| ){any_of(words.ROUGHLY)})+$")
_COMPARED = _pattern(rf"(?:^|[ ,(])(?:(?:up|down) )?{any_of(words.COMPARISONS)}(?: an? (?P<noun>{_NOUN}) of)?$")
_MOVED = _pattern(
    rf"[,(]? ?(?:and |or |which (?:was|is) |representing )?(?:(?P<verb>{_MOVE})(?: by)?|(?:an? )?(?P<noun>{_NOUN}) of)"
)
_PREDICATE = _pattern(
    rf"(?:^|,? )(?:{any_of(words.AUXILIARIES)} )*"
    rf"(?P<will>(?:(?:is |are )?(?:expected|forecast|projected|anticipated) to|will|would|could|may|to) )?"
    rf"(?:(?:(?:was|were|is|are|be|been|went) )?(?P<move>{_MOVE})(?: [a-z]+ly)?(?: (?P<link>by|to|from))?"
    rf"|{any_of(words.LINKS)}(?: (?:flat|unchanged|stable) at)?)$|:$"
)
_SHARE_VERB = _pattern(rf"(?: {any_of(words.AUXILIARIES)})* {any_of(words.SHARE_VERBS)}$")
_NEW_CLAUSE = _pattern(r"[;:] | [–—] |, (?:and|but|while|whereas) | (?:but|while|whereas|that|said) ")
_JOINED = _pattern(r"^.*?(?:,|\band\b|;) ?")
_LEAD_IN = _pattern(
    rf"(?:{any_of(words.ASIDES)}|(?:in|for|at|on|as|with|within|during|excluding|including|after|before|under|despite"
    r"|if|when|although|based|according|across|due)\b[^,]*),"
)
_ACTOR = _pattern(
    rf"(?P<who>.*?)(?:^| )(?:{any_of(words.AUXILIARIES)} )*"
    rf"(?P<verb>{any_of(words.HOLDS | words.PAST_VERBS)}|[a-z]{{2,20}}ed|there (?:were|are))(?: an?| its| our)?"
)
_TAIL_END = _pattern(
    rf"[,;:()—]|\.(?: |$)|(?<![\w-])(?!and {any_of(words.SECOND_HALVES)}\b(?! was| were))"
    rf"{any_of(words.REASONS | _VERBS)}(?![\w-])|\b(?:to|from|by) ?$"
)
_LATE_TIME = _pattern(rf", {TIME}(?=\.|,? (?:{TIME}|compared|from|due|primarily|driven))")  # ", or 4%, in 2023."
_PER = _pattern(r"(?:per|an?) (?:(?:diluted|basic|common|ordinary) )?(?:share|[a-z]+(?= |$))")
_CHANGE_AFTER = _pattern(rf"(?P<noun>{_NOUN})(?: in (?P<what>.+))?|(?P<word>higher|lower|more|less)\b")
_THAN_ANOTHER = re.compile(
    r"(?:higher|lower|more|less) than (?:th(?:at|ose) (?:of|in|at|for) |(?:in |at )?(?=[A-Z]))(.+)"
)
_FORECAST = _pattern(rf"\b{any_of(words.FORECASTS - {'projects', 'plans', 'target', 'targets'})}\b|\bplans to\b")
_CONDITION = re.compile(rf"\b(?:{any_of(words.CONDITIONS)}|If)\b")
_A_CHANGE = _pattern(r", (?:(?:representing|reflecting|which (?:is|was)) )?an?")
_LIST_LINKS = (",", "and", ", and")


def english_statements(gaps: list[Gap], quantities: list[Quantity]) -> list[Statement]:
    statements: list[Statement] = []
    main: Statement | None = None  # The last statement that later ones may continue.
    rest = gaps[0]
    for n, quantity in enumerate(quantities):
        tail, following = _split_tail(gaps[n + 1])
        before = _ROUGHLY.sub("", rest.words[-_REACH:])
        statement = main and _continued(before, main, statements[-1], quantity, quantities[n - 1])
        if statement:
            statement.time = _own_time(rest) if statement.earlier else None
            _read_tail(statement, tail, quantity)
        else:
            statement = _opened(rest, tail, quantity, first=n == 0)
        if statement.earlier and statement.time and statements and statements[-1].earlier and before.endswith("or"):
            statements[-1].time = statements[-1].time or statement.time
        if statement.topic.confidence != "low" or not _is_inclusion(before):
            main = statement
        statements.append(statement)
        rest = following
    _share_out_periods(statements, gaps)
    _mark_forecasts(statements, gaps)
    return statements


def _split_tail(gap: Gap) -> tuple[Gap, Gap]:
    """The words that still belong to the quantity before them, and the rest."""
    end = _TAIL_END.search(gap.text)
    cut = end.start() if end else len(gap.text)
    if TIME not in gap.text[:cut] and (late := _LATE_TIME.match(gap.text, cut)):
        return Gap(gap.text[:cut] + late[0].lstrip(","), gap.times[:1]), gap.part(late.end())
    return gap.part(0, cut), gap.part(cut)


def _is_inclusion(before: str) -> bool:
    return bool(re.search(r"\b(?:including|of which|includes?|included|excluding|net of)\b", before))


def _continued(
    before: str, main: Statement, last: Statement, quantity: Quantity, previous: Quantity
) -> Statement | None:
    link = before.lstrip(")").strip().lower()
    topic = main.topic
    if link == "(:":  # "(2022: $4 million)"
        return Statement(topic, change=main.change, earlier=True, suffix=main.suffix)
    compared = _COMPARED.search(link)
    skipped = link[: compared.start()].strip(" (") if compared else ""
    if compared and (not skipped.strip(",") or (last is not main and skipped.endswith(",") and "from" not in link)):
        if compared["noun"]:
            return Statement(topic, change=True, fell=compared["noun"] in words.FALLS, earlier=True)
        is_change = main.change and quantity.unit == previous.unit == "%" and not link.endswith("from")
        suffix = main.suffix if quantity.unit == previous.unit else ""
        return Statement(topic, change=is_change, earlier=True, suffix=suffix, bases=main.bases)
    if last is not main:
        return None
    if link.lstrip(", ") == "to" and (main.change or main.earlier):
        return Statement(topic)
    if moved := _MOVED.fullmatch(link):
        return Statement(topic, change=True, fell=(moved["verb"] or moved["noun"]) in words.FALLS)
    if _A_CHANGE.fullmatch(link) and quantity.unit is not None:
        return Statement(topic, confidence="low")  # Unless "increase" or the like follows.
    if link in (", or", "or", "("):
        restated = main.again()
        restated.suffix = ""
        if not main.change and (quantity.unit == previous.unit or quantity.unit == "%"):
            restated.confidence = "low"  # Unless the words after it say what else it is.
        return restated
    if link in _LIST_LINKS and quantity.unit == previous.unit and quantity.unit is not None:
        listed = main.again()
        listed.confidence = "low"  # Unless it has a period of its own.
        return listed
    return None


def _opened(gap: Gap, tail: Gap, quantity: Quantity, *, first: bool) -> Statement:
    start = max((found.end() for found in _NEW_CLAUSE.finditer(gap.text.rstrip())), default=0)
    if not first and not start and (joined := _JOINED.match(gap.text)):
        start = joined.end()
    clause = gap.part(max(start, len(gap.text) - _REACH))
    text = _ROUGHLY.sub("", clause.words).strip(" ,")
    lead_ins = []
    while lead_in := _LEAD_IN.match(text):
        lead_ins.append(lead_in[0].rstrip(","))
        text = text[lead_in.end() :].strip(" ,")
    statement = _subject_first(text, tail, quantity) or _subject_after(text, tail, quantity) or unknown()
    topic = statement.topic
    for phrase in lead_ins:
        _apply_lead_in(topic, phrase)
    if not gap.text[start - 2 : start].startswith(";") and not is_bare_opening(gap.part(0, start).words):
        topic.doubt("medium")
    if _is_inclusion(gap.words):
        topic.doubt("low")
    named = [time for time in (clause.times or gap.times if first else clause.times) if not time.comparing]
    if len(named) > 1 or (named and topic.time and not topic.time.relative and named[0] != topic.time):
        topic.doubt("medium")
    if named and (topic.time is None or topic.time.relative):
        topic.time = named[0]
    if statement.time is None and topic.time is None:
        _date(statement, tail)
    return statement


def _subject_first(text: str, tail: Gap, quantity: Quantity) -> Statement | None:
    """ "Revenue was 5", "Revenue rose by 5" and "We reported revenue of 5"."""
    if share := _SHARE_VERB.search(text):
        if quantity.unit != "%" or not tail.words.startswith("of "):
            return None
        statement = Statement(topic_of(text[: share.start()]))
        statement.topic.doubt("medium")  # "One customer" is another one each time.
    elif (predicate := _PREDICATE.search(text)) and not text.lower().startswith("there "):
        phrase = text[: predicate.start()]
        if (actor := _ACTOR.match(phrase)) and actor["verb"].lower() in words.FORECASTS:
            phrase = phrase[actor.end() :]
        move, link = (predicate["move"] or "").lower(), (predicate["link"] or "").lower()
        is_change = bool(move) and link in ("", "by")
        statement = Statement(topic_of(phrase), is_change, is_change and move in words.FALLS, earlier=link == "from")
        if predicate[0] == ":" and not words.MEASURES.intersection(phrase.lower().split()):
            statement.topic.doubt("medium")
    elif text.lower().endswith(" of"):
        statement = _noun_of(text[: -len(" of")])
    else:
        return None
    subject = statement.topic.subject or ""
    if grown := re.fullmatch(rf"(?P<noun>{_NOUN}) in (?P<a>.+)|(?P<b>.+) (?P<growth>growth)", subject, re.IGNORECASE):
        statement.topic.subject, statement.change = grown["a"] or grown["b"], True
        statement.fell = (grown["noun"] or "").lower() in words.FALLS
    _read_tail(statement, tail, quantity)
    return statement


def _noun_of(text: str) -> Statement:
    before, noun = trailing_noun(text)
    topic = topic_of(noun)
    if before.lower() in ("", "the", "our", "a", "an"):
        return Statement(topic)
    if not topic.subject:
        return unknown()
    _apply_actor(topic, before)
    return Statement(topic)


def _subject_after(text: str, tail: Gap, quantity: Quantity) -> Statement | None:
    """ "We had 5 stores", "a 5% rise in traffic" and "We made $5 in revenue"."""
    after = tail.words
    if changed := _CHANGE_AFTER.match(after):
        topic = topic_of(changed["what"] or "")
        topic.doubt("medium")
        return Statement(topic, change=True, fell=(changed["noun"] or changed["word"]).lower() in words.FALLS)
    measured = re.match("(?:of|in) ", after) if quantity.unit not in (None, "%") else None
    if not measured and quantity.unit is not None:
        return None
    noun = leading_noun(after[measured.end() :] if measured else after)
    topic = topic_of(noun)
    if not topic.subject:
        return None
    if verb := _apply_actor(topic, text):
        topic.subject = f"{topic.subject} {verb}"
    if rest := after.partition(noun)[2].strip().removeprefix("worldwide"):
        narrows = topic.confidence != "low" and len(rest.split()) <= 5
        topic.subject = f"{topic.subject} {rest}" if narrows else topic.subject
        topic.doubt("medium" if narrows else "low")
    statement = Statement(topic)
    _date(statement, tail)
    return statement


def _apply_actor(topic: Topic, text: str) -> str | None:
    """Weigh the "Acme reported" before a subject. Returns the verb if it is part of the meaning, as "opened" is."""
    actor = _ACTOR.fullmatch(text)
    if not actor:
        topic.doubt("low")
        return None
    who, verb = actor["who"].strip(" ,"), actor["verb"].lower()
    if entity := named_entity(who):
        topic.entity = entity
    elif who.lower() not in words.OWNERS and not verb.startswith("there"):
        topic.doubt("low" if who else "medium")
    if verb.startswith("employ") and topic.subject == "people":
        topic.subject = "employees"
    if verb in words.HOLDS or verb.startswith("there"):
        return None
    topic.doubt("medium")
    return verb


def _apply_lead_in(topic: Topic, phrase: str) -> None:
    lower = phrase[0].lower() + phrase[1:]
    if bases := bases_in(phrase):
        topic.bases += bases
    elif lower.startswith(("excluding", "including", "before")):
        topic.bases += (lower,)
    elif topic.subject and phrase.lower() not in words.ASIDES:
        if len(phrase.split()) <= 7 and lower.startswith(("in ", "for ", "at ", "within ", "as a percent")):
            topic.subject = f"{topic.subject} {lower}"
        else:
            topic.doubt("medium")


def _read_tail(statement: Statement, tail: Gap, quantity: Quantity) -> None:
    topic = statement.topic
    statement.bases += bases_in(tail.words)
    after = "" if BASIS.search(tail.words) else tail.words
    own_time = _date(statement, tail)
    if rival := _THAN_ANOTHER.fullmatch(after):
        statement.suffix, statement.confidence = f" compared with {rival[1]}", "low"
    elif changed := _CHANGE_AFTER.fullmatch(after) or re.match(r"(?P<word>higher|lower|more|less) than", after):
        statement.change, statement.fell = True, after.split()[0].lower() in words.FALLS
        statement.confidence = "low" if changed.groupdict().get("what") else "high"
    elif after.startswith("of ") and quantity.unit == "%" and not statement.change:
        statement.suffix, statement.confidence = f" as a percentage {after}", "high"
    elif quantity.unit in MONEY and _PER.fullmatch(after):
        statement.suffix, statement.confidence = "" if "per " in (topic.subject or "") else f" {after}", "high"
    elif not after or after.lower() in (topic.subject or "").lower() or after in ("people", "in total", "overall"):
        if own_time and statement.confidence == "low" and not (quantity.unit == "%" and statement.earlier):
            statement.confidence = "high"
    elif re.match("(?:in|for|at|on|from|under) ", after) and len(after.split()) <= 6 and not statement.earlier:
        statement.suffix, statement.confidence = f" {after}", "medium"
    else:
        statement.confidence = "low"


def _own_time(gap: Gap) -> Time | None:
    return next((time for time in gap.times if not time.comparing), None)


def _date(statement: Statement, tail: Gap) -> bool:
    """Give the statement the time named after its quantity. The first such time is also that of its topic."""
    time = _own_time(tail)
    if time is None:
        return False
    if statement.change and time.relative and not statement.earlier:
        return False  # "up 5% on last year"
    statement.time = time
    if statement.topic.time is None and not statement.earlier:
        statement.topic.time = time
    return True


def _share_out_periods(statements: list[Statement], gaps: list[Gap]) -> None:
    """ "was 5, 4 and 3 in 2023, 2022 and 2021, respectively", with the years before the values or after them."""
    start = 0
    for end in range(1, len(statements) + 1):
        joined = end < len(statements) and gaps[end].text.strip() in _LIST_LINKS
        if joined and statements[end].topic is statements[start].topic:
            continue
        run, before, after = statements[start:end], gaps[start], gaps[end]
        start = end
        if len(run) == 1:
            if "respectively" in after.text[:80]:
                run[0].confidence = "low"
            continue
        listed = re.match(rf" ?{TIME}(?:,? (?:and )?{TIME})+", after.text)
        times = after.part(0, listed.end()).times if listed else before.times or gaps[0].times
        narrowed = without_times(after.text).partition("respectively")[0].strip(" ,.and")
        for n, statement in enumerate(run):
            if len(times) == len(run):
                statement.time, statement.confidence = times[n], "medium" if narrowed else "high"
            else:
                statement.confidence = "low"


def _mark_forecasts(statements: list[Statement], gaps: list[Gap]) -> None:
    """A word such as "expect" or "if" governs everything after it in its sentence."""
    forecast = conditional = False
    for statement, gap in zip(statements, gaps, strict=False):
        forecast = forecast or bool(_FORECAST.search(gap.text))
        conditional = conditional or bool(_CONDITION.search(gap.text))
        if forecast and not (statement.earlier and not _FORECAST.search(gap.text)):
            statement.bases += ("forecast",)
        if conditional:
            statement.confidence = "low"
