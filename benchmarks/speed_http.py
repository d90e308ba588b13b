"""What HTTP adds to a request, and how the server holds up under load.

    python -m benchmarks.speed_http [--features auto] [--clients 16] [--seconds 30]

It starts a server of its own on loopback. Exits 1 if a request fails or an enrolment is lost.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from urllib.parse import quote, urlsplit

import numpy as np
from PIL import Image, ImageOps

from benchmarks.face_sets import DATA, album, lfw_32
from benchmarks.tables import print_markdown
from benchmarks.timing import SETTLING_SECONDS
from facelda import Recognizer

BOUNDARY = "facelda-benchmark-5c1e0b7a"
ROUNDS, CALLS = 7, 7


class Client:
    """One kept-alive connection, by the standard library's client, which adds least of its own."""

    def __init__(self, link: str) -> None:
        parts = urlsplit(link)
        self._connection = HTTPConnection(parts.netloc, timeout=120)
        self._headers = {"Authorization": f"Bearer {parts.fragment.removeprefix('token=')}"}

    def post(self, path: str, body: bytes, kind: str = "image/jpeg") -> tuple[int, dict]:
        self._connection.request("POST", path, body, {**self._headers, "Content-Type": kind})
        response = self._connection.getresponse()
        return response.status, json.loads(response.read())

    def close(self) -> None:
        self._connection.close()


@contextmanager
def serving(model: Path) -> Iterator[str]:
    """Gives the link of a server in a process of its own."""
    command = [sys.executable, "-m", "facelda", "serve", model, "--port", "0"]
    env = {name: value for name, value in os.environ.items() if name != "FACELDA_TOKEN"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@dataclass(frozen=True)
class Load:
    """`failed` counts answers that were not 200, and `lost` acknowledged photos not in the file."""

    seconds: list[float]
    enrolments: int
    failed: int
    lost: int


def run_load(
    link: str,
    model: Path,
    probes: Sequence[bytes],
    newcomers: Sequence[tuple[str, bytes]],
    *,
    clients: int,
    seconds: float,
) -> Load:
    """The clients identify without pause while one more enrols, photo by photo."""
    deadline, enrolling_ended = time.monotonic() + seconds, Event()

    def identify(turn: int) -> list[tuple[int, float]]:
        answers = []
        with closing(Client(link)) as client:
            while time.monotonic() < deadline or not enrolling_ended.is_set() or not answers:
                start = time.perf_counter()
                status, _ = client.post(
                    "/api/identify", probes[(turn + len(answers)) % len(probes)]
                )
                answers.append((status, time.perf_counter() - start))
        return answers

    def enrol() -> list[tuple[int, dict]]:
        answers = []
        with closing(Client(link)) as client:
            for name, photo in newcomers:
                answers.append(client.post(f"/api/people/{quote(name)}", photo))
                if time.monotonic() > deadline:
                    break
        return answers

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(identify, turn) for turn in range(clients)]
        try:
            enrolled = enrol()
        finally:
            enrolling_ended.set()
        identified = [answer for each in running for answer in each.result()]
    promised = {(a["name"], photo) for _, a in enrolled for photo in a.get("added", ())}
    return Load(
        seconds=[took for _, took in identified],
        enrolments=len(promised),
        failed=sum(status != 200 for status, _ in (*identified, *enrolled)),
        lost=len(promised - Recognizer.load(model).model.keys),
    )


def overhead_rows(link: str, model: Path, portrait: Path) -> Iterator[list[str]]:
    recognizer = Recognizer.load(model)
    form_kind = f"multipart/form-data; boundary={BOUNDARY}"
    # Made first, as the server closes a connection that is idle for five seconds.
    photos = {size: _photo(portrait, *size) for size in ((250, 250), (1280, 720), (4000, 3000))}
    with closing(Client(link)) as client:
        for (width, height), photo in photos.items():
            direct, bare, form = _milliseconds(
                partial(recognizer.identify, photo),
                partial(_answered, client, photo, "image/jpeg"),
                partial(_answered, client, _as_form(photo), form_kind),
            )
            figures = (f"{np.median(ms):.1f}" for ms in (direct, bare - direct, form - direct))
            yield [f"{width} × {height}, {len(photo) / 1000:,.0f} KB", *figures]


def _answered(client: Client, body: bytes, kind: str) -> None:
    status, answer = client.post("/api/identify", body, kind)
    if status != 200:
        raise RuntimeError(answer)


def _milliseconds(*works: Callable[[], object]) -> np.ndarray:
    """Medians (works, rounds), taken in turns so that the machine's changes of pace meet all."""
    times = np.empty((len(works), ROUNDS, CALLS))
    for turn in range(ROUNDS):
        for index, work in enumerate(works):
            time.sleep(SETTLING_SECONDS)
            times[index, turn] = timeit.repeat(work, number=1, repeat=CALLS)
    return 1000 * np.median(times, axis=2)


def _photo(portrait: Path, width: int, height: int) -> bytes:
    """The portrait, enlarged, with the grain that gives a camera's file its size."""
    pixels = np.asarray(ImageOps.pad(Image.open(portrait), (width, height), color="grey"))
    grain = np.random.default_rng(0).normal(0, 4, (height, width, 1))
    file = io.BytesIO()
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return file.getvalue()


def _as_form(photo: bytes) -> bytes:
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
    return head.encode() + photo + f"\r\n--{BOUNDARY}--\r\n".encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--features", default="auto", help="as for `facelda train`")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    os.environ["FACELDA_MODELS"] = str(DATA / "models")

    people, _ = lfw_32()
    pairs = [(path, name) for name, paths in people.items() for path in paths[1:5]]
    probes = [paths[0] for paths in people.values()]
    newcomers = [(n, p.read_bytes()) for n, paths in album("yale").items() for p in paths[:4]]
    with TemporaryDirectory() as folder:
        model = Path(folder, "people.facelda")
        recognizer = Recognizer.train(*zip(*pairs, strict=True), features=options.features)
        recognizer.save(model)
        print(recognizer, end="\n\n")
        with serving(model) as link:
            header = "Photo", "In Python, ms", "A bare body adds, ms", "A form adds, ms"
            print_markdown(header, overhead_rows(link, model, probes[0]))
            photos = [path.read_bytes() for path in probes]
            load = run_load(
                link, model, photos, newcomers, clients=options.clients, seconds=options.seconds
            )
    median, slow = 1000 * np.quantile(load.seconds, [0.5, 0.99])
    print(
        f"\n{options.clients} clients for {options.seconds:g} s: {len(load.seconds)} photos "
        f"identified (median {median:.0f} ms, 99th percentile {slow:.0f} ms) beside "
        f"{load.enrolments} enrolments; {load.failed} failed, {load.lost} lost."
    )
    sys.exit(1 if load.failed or load.lost else 0)


if __name__ == "__main__":
    main()
