"""The exit codes, and the arguments and options that commands share."""

from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from swarm.errors import UsageError


class Exit(IntEnum):
    """The highest that applies wins."""

    GOAL_MET = 0
    FINDING = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERNAL = 4
    INTERRUPTED = 130


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    UNSUPPORTED = "unsupported"


class Form(StrEnum):
    REPORT = "report"
    SHORT = "short"


Sources = Annotated[list[str] | None, Argument(metavar="SOURCE", help="Files, folders and URLs.", show_default=False)]
Against = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE", help="Take the arguments as a draft, and tie each of its figures to this file, folder or URL."
    ),
]
Question = Annotated[str | None, Option(metavar="TEXT", help="Answer this from the sources, and with a model, tools.")]
AnswerForm = Annotated[Form | None, Option("--answer", help="A cited report, or one typed value. [default: report]")]
DryRun = Annotated[bool, Option("--dry-run", help="Record the calls of tools, and make none.")]
TaskId = Annotated[str, Argument(metavar="ID", show_default=False)]
Fields = Annotated[list[str] | None, Option("--field", metavar="TEXT", help='A required figure: "net sales 2023".')]
Each = Annotated[bool, Option("--each", help="Make one task of each file.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where to save the result. [default: SWARM_HOME/out/ID]")]
Json = Annotated[bool, Option("--json", help="Print one line of JSON for each item.")]
NewId = Annotated[str | None, Option("--id", metavar="ID", help="The task's id. The same id twice is one task.")]
FailOn = Annotated[
    Level | None,
    Option(
        help="Exit with 1 if there is an undismissed finding of this severity or worse. "
        "`unsupported` is `warning`, and also any figure of a draft that --against does not bear out."
    ),
]
BaselineFile = Annotated[
    Path | None, Option("--baseline", metavar="FILE", help="Decisions on findings, from `swarm decide` or report.html.")
]
Annotate = Annotated[
    bool, Option("--annotate", help="Also save a copy of each PDF, DOCX and XLSX with the findings as comments.")
]
Concurrency = Annotated[int | None, Option(min=1, metavar="N", help="Calls to models in flight. [default: 10]")]
Model = Annotated[str | None, Option(metavar="PROVIDER:NAME", help="Such as openai:NAME or anthropic:NAME.")]
MaxTokens = Annotated[int | None, Option(min=0, metavar="N", help="The ceiling for one task. [default: 1,000,000]")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor store cached replies of models.")]
Profile = Annotated[
    str | None, Option(metavar="NAME", help="quick, thorough, strict, openai, anthropic, local, or your own.")
]
File = Annotated[
    Path | None, Option("--config", metavar="FILE", help="Your settings. [default: SWARM_HOME/config.yaml]")
]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override one setting.")]
Port = Annotated[int | None, Option(min=1, max=65535, metavar="N", help="Serve Prometheus metrics on this port.")]
Local = Annotated[
    bool | None,
    Option("--local/--fleet", help="Where the task is. [default: the fleet if NATS_URL is set]", show_default=False),
]


def with_flags(
    sets: list[str] | None,
    model: str | None = None,
    max_tokens: int | None = None,
    concurrency: int | None = None,
    no_cache: bool = False,
    answer: Form | None = None,
    dry_run: bool = False,
) -> list[str]:
    flags = {
        "model": model,
        "budget.max_tokens": max_tokens,
        "calls.concurrency": concurrency,
        "research.answer": answer,
    }
    given = [f"{key}={value}" for key, value in flags.items() if value is not None]
    return [*(sets or ()), *given, *["cache.enabled=false"] * no_cache, *["research.dry_run=true"] * dry_run]


def check_for_fleet(overrides: list[str]) -> None:
    """A limit on tools that is ignored could let a source's text out, so a warning will not do for those."""
    chosen = ("model", "report.language", "cache.enabled", "research.answer", "research.dry_run")
    for key in (item.partition("=")[0] for item in overrides):
        if key in chosen or key.startswith(("budget.max_", "limits.", "nats.")):
            continue
        if key.partition(".")[0] in ("research", "tools", "approval"):
            raise UsageError(f"{key} is the operator's to set. Ask for a profile that has it, and give --profile.")
        echo(f"swarm: {key} is the coordinator's to set, so it has no effect here.", err=True)
