"""The `fetch` tool. A model or a page chose the URL, so it never counts as one that the user typed."""

import anyio
from msgspec.structs import asdict, replace

from swarm.config.settings import Settings
from swarm.roles.download import Download, fetch
from swarm.roles.download.formats import as_file
from swarm.roles.reader import format_of
from swarm.roles.tools.builtin.host_limits import HostLimiter
from swarm.roles.tools.builtin.links import host_of, is_web
from swarm.state.failure import JobError
from swarm.state.tools import ToolOutput
from swarm.state.work import ReadLimits


async def fetch_file(url: str, settings: Settings, turns: HostLimiter) -> tuple[ToolOutput, bytes]:
    if not is_web(url):
        raise JobError("bad_url", "the URL is not valid; give a whole one that starts with http:// or https://")
    seconds = settings.tools.fetch.timeout_seconds
    urls = replace(settings.urls, timeout_seconds=2 * seconds)  # So that only the deadline below applies.
    with anyio.move_on_after(seconds):
        async with turns.turn(host_of(url), seconds / 2):
            download = await fetch(url, urls, settings.limits.max_bytes)
        limits = ReadLimits(**asdict(settings.limits))
        return await anyio.to_thread.run_sync(_as_output, download, url, limits, abandon_on_cancel=True)
    way_out = "try another page or raise tools.fetch.timeout_seconds"
    raise JobError("timeout", f"the page took more than {seconds:g} s; {way_out}", retry=True)


def _as_output(download: Download, url: str, limits: ReadLimits) -> tuple[ToolOutput, bytes]:
    suffix, data = as_file(download, url=url)
    if not data or data.isspace():
        raise JobError("no_text", "the server sent an empty page")
    if format_of(f"download{suffix}") != "html":
        return ToolOutput(suffix=suffix), data
    from swarm.roles.tools.builtin.main_text import main_text

    page = main_text(data, limits)
    return ToolOutput(suffix=".html", title=page.title, is_cut=page.is_cut), page.html
