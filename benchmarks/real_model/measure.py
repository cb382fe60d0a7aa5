"""Run the bundled example and a page of awkward sentences with no model, and with a local one through each SDK.

Usage: python benchmarks/real_model/measure.py [PORT [PART...]], where a part is none, openai, anthropic or research.
It starts serve.sh on that loopback port, and stops it again.
Reports go to out/real-model. The expected labels below are model-labelled, and are matched by keyword.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

import research

import swarm

HERE = Path(__file__).parent
SOURCES = (HERE / "passages.md", HERE.parent.parent / "examples" / "annual-report.pdf")
# For each number in the sources' prose: words of which its subject must have one, and its year.
EXPECTED = {
    "annual-report.pdf": {
        "$486.3 million": ("revenue", "2025"),
        "12.5%": ("revenue", "2025"),
        "$432.1 million": ("revenue", "2024"),
        "$68.4 million": ("operating", "2025"),
        "$52.4 million": ("net", "2025"),
        "three": ("families products", "2025"),
        "$194.7 million": ("gross", "2025"),
        "$168.2 million": ("gross", "2024"),
        "$4.5 million": ("interest", "2025"),
        "$5.1 million": ("interest", "2024"),
    },
    "passages.md": {
        "2.4 million": ("passengers", "2024"),
        "2.1 million": ("passengers", "2023"),
        "310,000 tonnes": ("freight", "2024"),
        "$18.2 million": ("fuel", "2024"),
        "$1.3 million": ("hedging", "2024"),
        "two": ("ships", "2024"),
        "$41 million": ("capital", "2024"),
        "$96.5 million": ("ticket", "2024"),
        "$12.8 million": ("retail shops", "2024"),
        "1,140": ("people payroll", "2024"),
        "85": ("apprentices", "2024"),
        "3.1%": ("absence", "2024"),
        "4.4%": ("absence", "2023"),
        "412": ("cancellation", "2024"),
        "91%": ("time", "2024"),
        "$640,000": ("compensation", "2024"),
    },
}


def labels_right(result: swarm.Result, expected: dict[str, tuple[str, str]]) -> int:
    return sum(
        any(
            (fact.period or "").startswith(year) and any(word in (fact.subject or "").lower() for word in words.split())
            for fact in result.facts
            if fact.value is not None and any(evidence.text.startswith(number) for evidence in fact.evidence)
        )
        for number, (words, year) in expected.items()
    )


def measure(source: Path, api: str | None, url: str) -> None:
    model = api and f"{api}:smollm3"
    settings = [
        f"providers.openai.base_url={url}/v1",
        f"providers.anthropic.base_url={url}",
        *(f"providers.{name}.key_env=null" for name in ("openai", "anthropic")),
        *(f"models.{model}.{value}" for value in ("family=small", "context_tokens=4096", "takes_temperature=true")),
        # llama.cpp's /v1/messages takes a schema and ignores it.
        *([f"models.{model}.structured=prompt"] if api == "anthropic" else []),
    ]
    started, out = time.monotonic(), Path("out", "real-model", f"{source.stem}-{api or 'code'}")
    result = swarm.run(source, out=out, model=model, profile=api and "local", overrides=settings if api else ())
    usage, expected = result.usage, EXPECTED[source.name]
    numbers = [fact for fact in result.facts if fact.value is not None]
    cells = (
        source.name,
        api or "none",
        f"{labels_right(result, expected)} of {len(expected)}",
        sum(any(evidence.model for evidence in fact.evidence) for fact in numbers),
        len(result.facts) - len(numbers),
        len(result.pending),
        len(result.findings),
        f"{result.completeness:.0%}",
        usage.calls,
        f"{usage.input_tokens:,} / {usage.output_tokens:,}",
        f"{time.monotonic() - started:.0f}",
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def is_ready(url: str) -> bool:
    try:
        with urlopen(f"{url}/health", timeout=5):
            return True
    except (URLError, TimeoutError):
        return False


def main() -> None:
    port = sys.argv[1] if len(sys.argv) > 1 else "8080"
    parts = sys.argv[2:] or ["none", "openai", "anthropic", "research"]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as home, Path(home, "server.log").open("wb") as log:
        os.environ.setdefault("SWARM_HOME", home)  # A new one, so that no cache answers.
        server = subprocess.Popen([HERE / "serve.sh", port], stdout=sys.stderr, stderr=log)
        try:
            while not is_ready(url):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text(errors="replace")[-2000:])
                time.sleep(1)
            names = (
                "Source|SDK|Labels right|Relabelled|Statements|Rejected|Findings|Complete|Calls|Tokens in / out|Seconds"
            )
            print(f"| {names.replace('|', ' | ')} |\n{'|---' * 11}|")
            for api in (part for part in parts if part != "research"):
                for source in SOURCES:
                    measure(source, None if api == "none" else api, url)
            if "research" in parts:
                research.measure(url)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
