"""Splits a row whose cells each hold several lines into several rows."""

from collections.abc import Sequence

from swarm.roles.reader.grid import cell_text, is_figure
from swarm.roles.reader.line_breaks import is_mid_sentence


def unstacked(cells: Sequence[Sequence[str]]) -> list[list[str]]:
    """The rows that one row stands for. Each cell is given as its lines, and "" is returned for an empty one.

    A row is split only if every cell has a line for each new row, so that no figure is put beside a guessed label.
    """
    whole = [[cell_text(list(lines)) for lines in cells]]
    if all(len(lines) < 2 for lines in cells):
        return whole
    stacks = [[text for line in lines if (text := " ".join(line.split()))] for lines in cells]
    first = next((index for index, stack in enumerate(stacks) if stack), 0)
    labels, others = _labels(stacks[first]), [stack for stack in stacks[first + 1 :] if stack]
    count = sum(not _opens_section(label) for label in labels)
    if count < 2 or any(len(stack) != count for stack in others):
        return whole
    if not any(all(map(is_figure, stack)) for stack in others):
        return whole
    columns = [iter(stack) for stack in stacks[first + 1 :]]
    return [
        [*[""] * first, label, *("" if _opens_section(label) else next(column, "") for column in columns)]
        for label in labels
    ]


def _labels(lines: list[str]) -> list[str]:
    """A label may be wrapped, or have a remark in brackets below it."""
    labels: list[list[str]] = []
    in_lower_case = bool(lines) and lines[0][0].islower()
    for line in lines:
        if labels and not in_lower_case and (is_mid_sentence(labels[-1][-1], line) or _is_remark(line)):
            labels[-1].append(line)
        else:
            labels.append([line])
    return [" ".join(parts) for parts in labels]


def _is_remark(line: str) -> bool:
    return line.startswith(("(", "（")) and line.endswith((")", "）"))


def _opens_section(label: str) -> bool:
    return label.endswith((":", "："))
