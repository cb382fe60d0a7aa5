"""The reader's jobs. A long PDF takes three steps: its pages are counted, laid out by ranges, and put together.

The last step reads whatever page it was not given, so a range that fails costs only time.
"""

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator.events import Verdict
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks.gaps import reading_id
from swarm.protocol import Malformed, decode
from swarm.state import work
from swarm.state.document import Document, Span
from swarm.state.failure import Failure
from swarm.state.text.language import is_chinese

FEW_SOURCES = 3  # With more, they keep the workers busy as they are.


class _Counted(msgspec.Struct):
    page_count: int | None = None


def reading_jobs(run: Run) -> tuple[Job, ...]:
    readable = (s for s in run.opened.sources if s.blob or s.text or (s.url and run.opened.settings.urls.enabled))
    jobs = (reading_job(run, source.id) for source in readable)
    return tuple(job for job in jobs if job.about not in run.read and job.id not in run.failed)


def reading_job(run: Run, source: str) -> Job:
    return Job(id=reading_id(run, source), role="reader", about=source)


class Read(CodeJob):
    def input(self) -> work.ReadInput:
        source = self.run.source(self.job.about)
        return work.ReadInput(
            name=source.read_as,
            blob=source.blob,
            url=source.url,
            sealed_url={} if source.sealed_url else None,  # The runner seals it for the workers.
            text=source.text,
            limits=work.ReadLimits(**msgspec.structs.asdict(self.run.opened.settings.limits)),
            split_from=2 * self._pages_per_job or None,
            ranges=tuple(self.run.ranges.get(source.id, ())),
        )

    def on_output(self, output: Output, at: str) -> list[Verdict]:
        if self._pages_per_job and (count := decode(output.data, _Counted).page_count):
            return [ev.JobsQueued(jobs=self._ranges(min(max(count, 1), self.run.opened.settings.limits.max_pages)))]
        source, document = self.run.source(self.job.about), decode(output.data, Document)
        return [source_read(source.id, output.blob, document, at if source.url or source.kind != "given" else None)]

    @property
    def _pages_per_job(self) -> int:
        """0 if it is to be read in one."""
        run, source = self.run, self.run.source(self.job.about)
        is_file = source.blob and source.kind == "given" and not source.url
        may_split = is_file and len(run.opened.sources) <= FEW_SOURCES and source.id not in run.ranges
        return run.opened.settings.dispatch.pages_per_job if may_split else 0

    def _ranges(self, count: int) -> tuple[Job, ...]:
        job, step = self.job, self._pages_per_job
        spans = (Span(first, min(first + step, count + 1)) for first in range(1, count + 1, step))
        return tuple(msgspec.structs.replace(job, id=f"{job.id}-p{s.start}", kind="pages", part=s) for s in spans)


class LayOut(CodeJob):
    @property
    def retries(self) -> int:
        return 0

    def input(self) -> work.PagesInput:
        blob, pages = self.run.source(self.job.about).blob, self.job.part
        assert blob and pages
        return work.PagesInput(blob=blob, first=pages.start, last=pages.end - 1)

    def on_output(self, output: Output, at: str) -> list[Verdict]:
        decode(output.data, work.LaidOut)
        return [ev.PagesLaidOut(source=self.job.about, blobs=(output.blob,))]

    def on_failure(self, failure: Failure, at: str) -> list[Verdict]:
        return [ev.PagesLaidOut(source=self.job.about, blobs=())]


def source_read(source: str, blob: str, document: Document, at: str | None) -> ev.SourceRead:
    if not document.is_sound():
        raise Malformed("Its units do not stand where their placements say")
    return ev.SourceRead(
        source=source,
        blob=blob,
        title=document.title,
        units=tuple(document.units),
        unread_pages=document.unread_pages,
        omissions=document.omissions,
        chinese=is_chinese(document.text),
        conventions=document.conventions,
        summaries=document.summaries,
        at=at,
    )
