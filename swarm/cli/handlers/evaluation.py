"""`swarm eval`: validates the arguments, runs the benchmark and chooses the exit code."""

import shlex
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import anyio
import msgspec

from swarm.bus.embedded.disk import private_folder
from swarm.cli.display import LINE_SECONDS, note, say_json, say_table
from swarm.cli.handlers.scores import line, show_comparison, show_summary
from swarm.cli.options import Exit
from swarm.config.loader import home, read_mapping
from swarm.config.models import RESEARCH_ROLES
from swarm.errors import UsageError
from swarm.evaluation.benchmark import load, shipped
from swarm.evaluation.cases import Case, holds
from swarm.evaluation.folder import BENCHMARK, MANIFEST, SUMMARY, Attempt, Manifest, RunFolder, default_folder
from swarm.evaluation.runner import Evaluation, is_worth_retrying
from swarm.evaluation.sample import save_sample
from swarm.evaluation.scores import Summary, compare, read_summary, shared, summarise
from swarm.evaluation.verdicts import Verdict
from swarm.protocol import pretty
from swarm.runtime.backend import public_errors
from swarm.state.phrases import count


class Options(msgspec.Struct, frozen=True, kw_only=True):
    out: Path | None
    retry: bool
    compare: Path | None
    fail_on_regression: bool
    sample: int | None
    seed: int
    json: bool


def list_shipped(*, json: bool) -> None:
    rows = [(name, read_mapping(path)) for name, path in shipped().items() if name != "default"]
    if json:
        for name, body in rows:
            say_json({"name": name, "judge": body["judge"], "about": body["about"]})
    else:
        say_table(("BENCHMARK", "JUDGE", "ABOUT"), ((name, body["judge"], body["about"]) for name, body in rows))


def evaluate(given: str, flags: Mapping[str, object], sets: Sequence[str], options: Options) -> Exit:
    if options.fail_on_regression and not options.compare:
        raise UsageError("--fail-on-regression needs --compare.")
    out = options.out
    if given not in shipped() and len(given) < 4096 and (Path(given) / MANIFEST).is_file():
        out, given = out or Path(given), str(Path(given) / BENCHMARK)
    with public_errors():
        evaluation = Evaluation(benchmark := load(given, flags, sets))
        manifest = evaluation.manifest()
        earlier = read_summary(options.compare) if options.compare else None
        folder = RunFolder(
            out or default_folder(private_folder(home() / "evals"), benchmark.name, manifest, reopen=options.retry)
        )
        if options.retry and not (folder.path / MANIFEST).exists():
            raise UsageError("There is no such run to retry. Give its folder: swarm eval DIR --retry.")
        _check(evaluation, manifest, folder, earlier, is_by_asked=bool(flags.get("by")))
        with folder.opened(manifest):
            folder.write(BENCHMARK, benchmark.as_yaml().encode())
            folder.write("config.yaml", evaluation.settings.as_yaml().encode())
            try:
                _run(evaluation, manifest, folder, retry=options.retry)
            except KeyboardInterrupt:
                note(f"Interrupted. To finish: swarm eval {shlex.quote(str(folder.path))}{' --retry' * options.retry}")
                return Exit.INTERRUPTED
            return _report(evaluation, manifest, folder, earlier, options)


def _check(
    evaluation: Evaluation, manifest: Manifest, folder: RunFolder, earlier: Summary | None, *, is_by_asked: bool
) -> None:
    """Fail before the work rather than after it."""
    cases, by = evaluation.cases, evaluation.benchmark.by
    if earlier:
        shared(earlier, {case.id: case.digest for case in cases}, manifest.files)
    if is_by_asked and not any(by in case.metadata for case in cases):
        known = ", ".join(sorted({repr(key) for case in cases for key in case.metadata})) or "none"
        raise UsageError(f"No case has the metadata key {by!r}. The keys are: {known}.")
    if reader := next((case for case in cases if holds(case.file, folder.path)), None):
        raise UsageError(f"The case {reader.id!r} would read the results in {folder.path}. Give another --out.")
    if not (folder.path / MANIFEST).exists():
        evaluation.check_keys()


def _run(evaluation: Evaluation, manifest: Manifest, folder: RunFolder, *, retry: bool) -> None:
    if not (left := evaluation.left(folder, retry=retry)):
        return note(f"{folder.path} holds a finished run, so nothing was run. To run it anew, give another --out.")
    evaluation.check_keys()
    (folder.path / SUMMARY).unlink(missing_ok=True)
    done = len(evaluation.cases) * evaluation.benchmark.pass_at_k - len(left)
    note(f"{count(len(left), 'attempt')} to make{f', after {done:,} made' if done else ''}, in {folder.path}")
    _warn(evaluation, manifest, [case for case, number in left if number == 1])
    verdicts, shown_at = Counter[Verdict](), time.monotonic()

    def on_end(attempt: Attempt) -> None:
        nonlocal shown_at
        verdicts[attempt.verdict] += 1
        if attempt.verdict in (Verdict.FAILED, Verdict.UNJUDGED) and verdicts[attempt.verdict] == 1:
            note(f"{attempt.task_id[:80]}: {attempt.verdict}. {attempt.reason}")
        if time.monotonic() >= shown_at + LINE_SECONDS:
            shown_at, so_far = time.monotonic(), ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.items())
            note(f"{verdicts.total():,} of {len(left):,}: {so_far.replace('_', ' ')}")

    return anyio.run(evaluation.run, folder, left, on_end)


def _warn(evaluation: Evaluation, manifest: Manifest, cases: Sequence[Case]) -> None:
    settings = evaluation.settings
    doubts = {
        "a file that cannot be read": [case for case in cases if case.file and case.id not in manifest.files],
        "no ground truth": [case for case in cases if not case.truth and case.is_answerable],
        "no file, and no model to research": [case for case in cases if not (case.file or settings.models_in_use())],
    }
    for what, found in doubts.items():
        if found:
            note(f"swarm: {count(len(found), 'case')} with {what}, such as {found[0].id[:80]}.")
    if evaluation.benchmark.pass_at_k > 1 and not settings.models_in_use():
        note("swarm: with no model, every attempt at a case gives the same answer.")
    elif evaluation.benchmark.pass_at_k > 1:
        roles = [settings.role(name) for name in RESEARCH_ROLES]
        if all(
            role.model and settings.options(role.model).takes_temperature and not role.temperature for role in roles
        ):
            note("swarm: at temperature 0 the attempts at a case will hardly differ. Set roles.planner.temperature.")


def _report(
    evaluation: Evaluation, manifest: Manifest, folder: RunFolder, earlier: Summary | None, options: Options
) -> Exit:
    made = [(case, folder.attempts[case.id, number]) for case, number in evaluation.attempts()]
    attempts, cases = [attempt for _, attempt in made], evaluation.cases
    models = ", ".join(evaluation.settings.models_in_use()) or None
    summary = summarise(evaluation.benchmark, models, cases, manifest, attempts)
    folder.write(SUMMARY, pretty(summary))
    comparison = earlier and compare(earlier, summary)
    sample = save_sample(folder, cases, attempts, options.sample, options.seed) if options.sample else None
    if options.json:
        paths = {"folder": str(folder.path), "sample": sample and str(sample)}
        say_json(msgspec.structs.asdict(summary) | paths | {"comparison": comparison})
    else:
        show_summary(summary, evaluation.benchmark.about, attempts)
        if earlier and comparison:
            show_comparison(comparison, earlier, summary)
        line("Results", str(folder.path))
        line("Sample", str(sample or ""))
        traced = min(attempts, key=lambda attempt: (not attempt.task, attempt.verdict is not Verdict.WRONG))
        line("Trace", folder.trace_command(traced.task) if traced.task else "")
        if any(is_worth_retrying(case, attempt) for case, attempt in made):
            line("Next", f"swarm eval {shlex.quote(str(folder.path))} --retry")
    if summary.attempts.failed or summary.attempts.unjudged or summary.troubled:
        return Exit.INCOMPLETE
    return Exit.FINDING if options.fail_on_regression and comparison and comparison.has_regressed else Exit.GOAL_MET
