"""A tool's result that links to a resource of its own server."""

import anyio
import pytest

from swarm.config.loader import Config
from swarm.roles.tools.toolbox import Toolbox
from swarm.state.tools import ToolInput
from tests.roles.tools.server import tool_file


@pytest.mark.anyio
async def test_a_linked_document_is_read_and_a_link_that_is_not_served_stays_one(tmp_path):
    tool_file(tmp_path / "tools")
    async with anyio.create_task_group() as tasks:
        box = Toolbox(Config(overrides=[f"tools.folder={tmp_path}/tools"]).settings, tasks)
        links = [{"type": "resource_link", "name": name, "uri": f"files:///{name}"} for name in ("report", "other")]
        (served, pdf), (_, text) = [
            await box.call(ToolInput(tool="test__raw", arguments={"content": [link]})) for link in links
        ]
        tasks.cancel_scope.cancel()
    assert (served.suffix, len(pdf), text) == (".pdf", 400_000, b"Link to other: files:///other")
