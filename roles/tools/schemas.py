"""Validates a value against a server's JSON schema."""

from contextlib import suppress
from itertools import islice
from typing import Any

_SHOWN = 120  # Characters at each end of a message, which quotes the value.


def misfit(schema: dict[str, Any], value: object) -> str | None:
    """What is wrong, for the model. A part of the schema that is broken or lies elsewhere refuses nothing."""
    from jsonschema import Draft202012Validator, validators
    from jsonschema.exceptions import best_match
    from referencing import Registry

    def lenient(check: Any) -> Any:
        def keyword(*arguments: Any) -> Any:
            try:
                yield from check(*arguments) or ()
            except RecursionError:
                raise  # Caught at every depth, a schema that refers to itself twice would never end.
            except Exception:
                return

        return keyword

    with suppress(Exception):
        draft = validators.validator_for(schema, default=Draft202012Validator)
        draft = validators.extend(draft, {name: lenient(check) for name, check in draft.VALIDATORS.items()})  # type: ignore[no-untyped-call]
        # The default registry downloads what it lacks.
        if error := best_match(islice(draft(schema, registry=Registry()).iter_errors(value), 20)):
            where = ".".join(map(str, error.absolute_path))
            text = f"{where}: {error.message}" if where else error.message
            return f"{text[:_SHOWN]} … {text[-_SHOWN:]}." if len(text) > 2 * _SHOWN else f"{text}."
    return None
