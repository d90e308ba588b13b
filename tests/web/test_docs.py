"""The curl examples of docs/serve.md, run in their order."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from facelda import Recognizer

DOCS = Path(__file__).parents[2] / "docs" / "serve.md"


def test_the_curl_examples(require, serve, tmp_path, orl):
    require(shutil.which("curl") and shutil.which("bash"), "no curl or no bash on PATH")
    photos = {f"ada{n}": orl(2, n) for n in (1, 2, 3)} | {"ben": orl(1, 1), "visitor": orl(2, 3)}
    for name, photo in photos.items():
        (tmp_path / f"{name}.jpg").write_bytes(photo)
    client = serve(tmp_path / "people.facelda", detector="none")
    blocks = re.findall(r"```sh\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)
    examples = "".join(block for block in blocks if "curl" in block)
    script = 'curl() { command curl -sS --fail --noproxy "*" "$@"; echo; }\n' + examples
    script = script.replace("127.0.0.1:8000", f"127.0.0.1:{client.base_url.port}")
    env = {**os.environ, "FACELDA_TOKEN": client.link.partition("=")[2]}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=True
    )
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(answers) == len(re.findall(r"^curl ", examples, re.MULTILINE))
    named = [
        answer["faces"][0]["name"]
        for answer in answers
        if "threshold" in answer and "faces" in answer
    ]
    assert named == ["Ada", "Ada"]
    assert Recognizer.load(tmp_path / "people.facelda").people == ["Ada Lovelace"]


def test_every_route_is_listed(client):
    text = DOCS.read_text(encoding="utf-8")
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            assert f"`{method.upper()} {path}`" in text
