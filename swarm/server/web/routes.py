"""The routes of `swarm serve`."""

import logging
import mimetypes
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from swarm.errors import SwarmError, UsageError
from swarm.export.baseline import said_of
from swarm.export.page.template import render_home
from swarm.protocol import Malformed, TaskStatus, decode
from swarm.roles.reader import SUFFIXES
from swarm.runtime.backend import public_errors
from swarm.runtime.progress import stage
from swarm.server.web import uploads
from swarm.server.web.messages import (
    DecisionEdit,
    FileList,
    Review,
    Started,
    TaskLine,
    TaskList,
    TickEdit,
    answer,
    refusal,
)
from swarm.server.web.openapi import Operation, described
from swarm.server.web.tasks import Finished, Tasks
from swarm.state.decisions import Tick
from swarm.state.text.tokens import normalise

T = TypeVar("T")
MAX_JSON_BYTES = 100_000
DEFAULT_LIMIT = 100
log = logging.getLogger(__name__)


def application(tasks: Tasks, max_bytes: int) -> Starlette:
    api = _Handlers(tasks, max_bytes)
    conflict = {"409": ("Someone else decided meanwhile, and nothing was changed. This is how it stands.", Review)}
    operations = (
        Operation("GET", "/", api.home, "text/html"),
        Operation("POST", "/tasks", api.start, Started, uploads.FORM),
        Operation("GET", "/tasks", api.find, TaskList, query={"q": "string", "limit": "integer"}),
        Operation("GET", "/tasks/{id}", api.status, TaskLine),
        Operation("DELETE", "/tasks/{id}", api.delete, Started),
        Operation("POST", "/tasks/{id}/cancel", api.cancel, TaskLine),
        Operation("GET", "/tasks/{id}/review", api.review, "text/html"),
        Operation("GET", "/tasks/{id}/files", api.files, FileList),
        Operation("GET", "/tasks/{id}/files/{name:path}", api.file, "application/octet-stream"),
        Operation("GET", "/tasks/{id}/decisions", api.decisions, Review),
        Operation("PUT", "/tasks/{id}/decisions/{finding}", api.decide, Review, DecisionEdit, others=conflict),
        Operation("PUT", "/tasks/{id}/ticks/{number}", api.tick, Review, TickEdit),
    )
    description = described(operations)
    routes = [
        Route(
            op.path,
            _explaining(op.handler),
            methods=[op.method],
            max_body_size=max_bytes if op.takes is uploads.FORM else MAX_JSON_BYTES,
        )
        for op in operations
    ]
    return Starlette(
        routes=[*routes, Route("/openapi.json", lambda _: answer(description))],
        middleware=[Middleware(GZipMiddleware, compresslevel=1, minimum_size=20_000)],
        exception_handlers={HTTPException: lambda _, error: refusal(error.status_code, error.detail, error.headers)},
    )


def _explaining(handler: Callable[[Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    async def handle(request: Request) -> Response:
        try:
            with public_errors():
                return await handler(request)
        except (UsageError, ClientDisconnect) as error:
            return refusal(400, str(error))
        except SwarmError as error:
            log.error("%s", error)
            return refusal(503, str(error))

    return handle


class _Handlers:
    def __init__(self, tasks: Tasks, max_bytes: int) -> None:
        self._tasks, self._max_bytes = tasks, max_bytes

    async def home(self, request: Request) -> Response:
        """The page that takes files and lists the tasks."""
        is_chinese = request.headers.get("accept-language", "").lower().startswith("zh")
        return HTMLResponse(
            render_home("zh" if is_chinese else "en", {"suffixes": SUFFIXES, "max_bytes": self._max_bytes})
        )

    async def start(self, request: Request) -> Response:
        """Start a task."""
        async with request.form(max_files=uploads.MAX_FILES) as form:
            upload = await uploads.read_form(form)
        return answer(Started(await self._tasks.start(*upload)))

    async def find(self, request: Request) -> Response:
        """List the tasks whose id holds `q`, or whose question or first source has all its words."""
        limit = request.query_params.get("limit", str(DEFAULT_LIMIT))
        if not limit.isdecimal() or len(limit) > 9:
            raise UsageError("`limit` takes a whole number.")
        words = normalise(asked := request.query_params.get("q", "").strip()).split()
        named = ((s, normalise(f"{s.question or ''} {s.first_source or ''}")) for s in await self._tasks.client.tasks())
        found = [s for s, name in named if asked in s.task_id or all(word in name for word in words)][::-1]
        return answer(TaskList(list(map(self._line, found[: int(limit)])), len(found)))

    async def status(self, request: Request) -> Response:
        """Where a task stands. Its files can be had once its `state` is "finished"."""
        return answer(self._line(await self._tasks.status(request.path_params["id"])))

    async def delete(self, request: Request) -> Response:
        """Delete a finished task with its sources, result and decisions."""
        await self._tasks.remove(request.path_params["id"])
        return answer(Started(request.path_params["id"]))

    async def cancel(self, request: Request) -> Response:
        """Stop a task. It keeps what it has found."""
        await self._tasks.client.cancel((await self._tasks.status(request.path_params["id"])).task_id)
        return await self.status(request)

    async def review(self, request: Request) -> Response:
        """report.html, with its decisions saved on this server."""
        return HTMLResponse(await self._tasks.page(await self._finished(request)))

    async def files(self, request: Request) -> Response:
        """List the output folder, with why any source has no annotated copy."""
        return answer(await self._tasks.files(await self._finished(request)))

    async def file(self, request: Request) -> Response:
        """A file of the output folder, such as result.json or annotated/report.pdf, with the latest decisions."""
        name = request.path_params["name"]
        data = await self._tasks.file(await self._finished(request), name)
        saved_as = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2])}"}
        return Response(data, headers=saved_as, media_type=mimetypes.guess_type(name)[0] or "application/octet-stream")

    async def decisions(self, request: Request) -> Response:
        """The decisions, notes and ticks, with those that the task inherited."""
        return answer(self._tasks.review(await self._finished(request)))

    async def decide(self, request: Request) -> Response:
        """Replace the verdict and the note on a finding."""
        edit, task = await _body(request, DecisionEdit), await self._finished(request)
        if (finding := task.reviewed.findings.get(request.path_params["finding"])) is None:
            raise HTTPException(404, "The task has no such finding.")
        said = said_of(finding, edit.verdict, edit.note, edit.by.strip())
        is_saved = self._tasks.reviews.say(task.reviewed, said, edit.revision)
        return answer(self._tasks.review(task), 200 if is_saved else 409)

    async def tick(self, request: Request) -> Response:
        """Tick off a number that nothing checked, or take the tick back."""
        edit, task = await _body(request, TickEdit), await self._finished(request)
        if (text := task.reviewed.numbers.get(number := request.path_params["number"])) is None:
            raise HTTPException(404, "The task has no such unchecked number.")
        tick = Tick(number=number, text=text, at=f"{datetime.now(UTC):%FT%TZ}", by=edit.by.strip())
        self._tasks.reviews.tick(task.reviewed, tick, is_ticked=edit.ticked)
        return answer(self._tasks.review(task))

    def _line(self, status: TaskStatus) -> TaskLine:
        is_held = status.state == "queued" or (
            status.state != "finished" and (status.held or status.unserved or status.approvals)
        )
        waits_for, dismissed = stage(status) if is_held else None, self._tasks.reviews.dismissed(status)
        return TaskLine(**msgspec.structs.asdict(status), waits_for=waits_for, dismissed=dismissed)

    async def _finished(self, request: Request) -> Finished:
        return await self._tasks.finished(request.path_params["id"])


async def _body(request: Request, kind: type[T]) -> T:
    try:
        return decode(await request.body(), kind)
    except Malformed as error:
        raise UsageError(f"The body is not what this takes: {error}.") from error
