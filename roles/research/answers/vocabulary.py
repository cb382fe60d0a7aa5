"""The words of questions, from each pack's `questions.toml`."""

from swarm.state.lang import UNSPACED, Lexicon, lexicon, patterns
from swarm.state.text.tokens import FUNCTION_WORDS

PACK = lexicon("questions")
UNSPACED_PACK = Lexicon("questions", (UNSPACED,))
PATTERNS = patterns("questions")

WEIGHTLESS = FUNCTION_WORDS - PACK.words("naming")
VAGUE = PACK.words("vague")
ASKING = WEIGHTLESS | PACK.words("idle")
IDLE = ASKING | VAGUE
MANNERS = {manner: PACK.words(manner) for manner in ("compares", "grows", "shares", "divides", "discusses")}
JOINTS, AXES, HEADS, LIGHT, ALTERING, SECTIONS = map(
    PACK.words, ("joints", "axes", "heads", "light", "altering", "sections")
)
AND, PARTICLE = min(PACK.words("and")), min(PACK.words("particle"))
