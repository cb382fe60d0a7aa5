"""Questions for the local model, over a website of four invented pages on loopback that is its own search engine."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import swarm

PAGES = {
    "/sale": ("Alder Pumps is sold", "Alder Pumps was bought by Birch Industries in March 2022."),
    "/birch": ("Birch Industries results", "Birch Industries had revenue of $412.5 million in 2023."),
    "/alder": ("Alder Pumps results", "Alder Pumps had revenue of $38.0 million in 2021."),
    "/cedar": ("Cedar Valves results", "Cedar Valves had revenue of $97.2 million in 2023."),
}
QUESTIONS = {
    "Who bought Alder Pumps?": "Birch Industries",
    "What was the 2023 revenue of the company that bought Alder Pumps?": "412.5 million USD",
    "Who founded Cedar Valves?": "none",
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/search":
            words = set(re.findall(r"alder|birch|cedar", parse_qs(url.query).get("q", [""])[0].lower()))
            hits = [
                {"url": f"http://{self.headers['Host']}{path}", "title": title, "content": ""}
                for path, (title, text) in PAGES.items()
                if any(word in text.lower() for word in words)
            ]
            self._send("application/json", json.dumps({"results": hits}))
        elif url.path in PAGES:
            self._send("text/html", "<html><title>{}</title><body><p>{}</p></body></html>".format(*PAGES[url.path]))
        else:
            self.send_error(404)

    def _send(self, kind: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(url: str) -> None:
    """The model may also fetch any public URL that it makes up, unless the machine is offline."""
    names = "Question|Right|Answer|Stop|Sub-questions answered|Tool calls|Calls|Tokens in / out|Seconds"
    print(f"\n| {names.replace('|', ' | ')} |\n{'|---' * 9}|")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        settings = [
            f"providers.local.base_url={url}/v1",
            f"tools.searxng.base_url=http://127.0.0.1:{site.server_port}",
            f"urls.allow_hosts=['127.0.0.1:{site.server_port}']",
            "steps=[{role: summarizer}]",
            "research.max_turns=3",
            "research.max_replans=1",
        ]
        for number, (question, right) in enumerate(QUESTIONS.items(), 1):
            started, out = time.monotonic(), Path("out", "real-model", f"question-{number}")
            result = swarm.run(question=question, answer="short", out=out, profile="local", overrides=settings)
            answer, usage = result.answer, result.usage
            cells = (
                question,
                right,
                f"{answer.value} {answer.unit or ''}".strip() if answer else "none",
                result.stop,
                f"{sum(bool(field.facts) for field in result.fields)} of {len(result.fields)}",
                len(result.actions),
                usage.calls,
                f"{usage.input_tokens:,} / {usage.output_tokens:,}",
                f"{time.monotonic() - started:.0f}",
            )
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        site.shutdown()
