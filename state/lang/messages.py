"""Message templates, from each pack's `messages.toml`."""

from typing import Literal, NamedTuple

from swarm.state.lang import DEFAULT, entries

ReportLanguage = Literal["en", "zh"]


class Text(NamedTuple):
    """One phrase in each language that a report can have."""

    en: str
    zh: str

    def of(self, language: ReportLanguage) -> str:
        return self.zh if language == "zh" else self.en


def say(language: str, key: str, /, **values: object) -> str:
    """A pack that lacks the sentence has the default language's. A value that is a `Text` is put in the same one."""
    template = entries(language, "messages").get(key)
    own = {name: getattr(value, language) if isinstance(value, Text) else value for name, value in values.items()}
    return str(entries(DEFAULT, "messages")[key] if template is None else template).format(**own)


def text(key: str, /, **values: object) -> Text:
    return Text(*(say(language, key, **values) for language in Text._fields))


def joined(key: str, parts: list[Text]) -> Text:
    """With the message `key` between them."""
    return Text(*(say(language, key).join(getattr(part, language) for part in parts) for language in Text._fields))
