"""The report's tie-out table, with different and unsupported figures first."""

from swarm.roles.summarizer.report import ReportSection, ReportWriter, escape, printed, quoted
from swarm.state.result import TIE_OUT_STATUSES, TieOutRow

MAX_ROWS = 200  # Of one status.
MAX_HELD = 4  # Of the sources' figures in one row.


class TieOutWriter(ReportWriter):
    def tie_out(self) -> ReportSection:
        if not self._result.tie_out:
            return ReportSection()
        section = ReportSection([self._heading("tie-out"), self._say("about tie-out")])
        numbers = {finding.id: number for number, finding in enumerate(self._result.findings, 1)}
        for status in sorted(TIE_OUT_STATUSES, key=lambda status: status == "matched"):
            if not (rows := [row for row in self._result.tie_out if row.status == status]):
                continue
            shown, has_source = rows[:MAX_ROWS], status != "not_found"
            cells = ((*self._drafted(row), *([self._held(row, numbers)] if has_source else [])) for row in shown)
            section.blocks += [
                f"### {self._say(f'{status} heading').format(len(rows))}",
                self._table(["draft columns", *["held column"] * has_source], cells),
                *([self._say("more rows").format(len(rows) - len(shown))] if len(rows) > len(shown) else []),
            ]
            section.cited += [row.fact for row in shown]
        return section

    def _drafted(self, row: TieOutRow) -> tuple[str, ...]:
        return printed(row.evidence), self._cite([row.evidence]), quoted(row.evidence)

    def _held(self, row: TieOutRow, numbers: dict[str, int]) -> str:
        parts = [f"{printed(evidence)} {self._cite([evidence])}" for evidence in row.against[:MAX_HELD]]
        parts += ["…"] * (len(row.against) > MAX_HELD)
        formula = [self._say("computed").format(escape(row.formula))] if row.formula else []
        finding = [self._say("see finding").format(numbers[row.finding])] if row.finding else []
        return " ".join(["; ".join(parts), *formula, *finding])
