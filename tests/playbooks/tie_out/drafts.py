"""A source with one mistake of its own, and drafts that were written from it."""

from pathlib import Path

from tests.coordinator.scenario import Scenario
from tests.processes import ROOT

MEMO = ROOT / "examples" / "board-memo.md"
STAFF = "## Staff\n\n| Staff | 2023 |\n|---|---|\n| Drivers | 30 |\n| Packers | 12 |\n| Total | 45 |\n"
ACCOUNTS = f"""## Income

| (in millions of US dollars) | 2023 | 2022 |
|---|---|---|
| Revenue | 412.6 | 380.1 |
| Operating income | 68.4 | 54.6 |
| Net income | 49.2 | 38.1 |

{STAFF}"""
RIGHT = "Revenue was $412.6 million in 2023.\n\n"
STALE = "Operating income was $64.8 million in 2023.\n\n"
UNSUPPORTED = "The order book stood at $310 million in 2023.\n\n"
DRAFT = RIGHT + STALE + UNSUPPORTED
STATUSES = ["matched", "different", "not_found"]


def scenario(draft=DRAFT, source=ACCOUNTS, **options):
    return Scenario({"draft.md": draft, "accounts.md": source}, against=["accounts.md"], **options)


def written(draft=DRAFT):
    """As arguments of a command."""
    Path("draft.md").write_text(draft)
    Path("accounts.md").write_text(ACCOUNTS)
    return "draft.md", "--against", "accounts.md"


def statuses(result):
    return [row["status"] for row in result["tie_out"]]
