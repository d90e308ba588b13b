import csv
from datetime import datetime

import numpy as np
import pytest

from facelda import ParameterError, VideoError, Visit, watch
from facelda.io.drawing.annotate import KNOWN_COLOR
from facelda.video.frames import open_video
from facelda.video.log import VisitLog
from facelda.video.source import Video
from tests.helpers import is_private, symlink
from tests.video.scenes import Actor, film, save


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def log_of(path, name="door.mp4", is_live=False):
    return VisitLog(path, Video(name, iter([]), 30, is_live=is_live))


@pytest.fixture
def two_people(heads):
    return film([Actor(heads["Ada"], x=0.25), Actor(heads["stranger"], x=0.75)], 1)


def test_the_copy_is_private_complete_and_annotated(yunet, two_people, tmp_path):
    output, log = tmp_path / "new" / "out.mp4", tmp_path / "logs" / "log.csv"
    frames = list(watch(yunet, save(tmp_path / "in.mp4", two_people), output=output, log=log))
    written = [pixels for _, pixels in open_video(output).frames]
    assert len(written) == len(frames) == 15
    x, y, _, height = next(face.box for face in frames[-1].faces if face.name)
    edge = np.s_[y : y + height, x : x + 2]
    drawn, plain = (
        np.abs(pixels[edge].mean(axis=(0, 1)) - KNOWN_COLOR).max()
        for pixels in (written[-1], frames[-1].pixels)
    )
    assert drawn < 0.75 * plain
    assert all(map(is_private, (output, log)))


def test_a_frame_can_be_drawn_on(yunet, two_people, tmp_path):
    for source in (save(tmp_path / "in.mp4", two_people), two_people):
        for frame in watch(yunet, source, fps=15):
            assert frame.pixels.flags.writeable


def test_a_visit_is_on_disk_while_the_watch_goes_on(yunet, heads, tmp_path):
    log, told = tmp_path / "log.csv", []
    frames = film([Actor(heads["Ada"], 0, 1)], 5, fps=5)
    watching = watch(yunet, frames, fps=5, log=log, on_visit=told.append)
    counts = [(len(rows(log)), len(told)) for _ in watching]
    assert (counts[0], counts[-1]) == ((0, 0), (1, 1))
    assert told == watching.visits


@pytest.mark.parametrize("ending", ["break", "stop", "interrupt", "held iterator"])
def test_however_it_ends_visits_are_logged_and_the_copy_plays(yunet, two_people, tmp_path, ending):
    def frames():
        yield from two_people
        raise KeyboardInterrupt

    output, log = tmp_path / "out.mp4", tmp_path / "log.csv"
    watching = watch(yunet, frames(), fps=15, output=output, log=log)
    if ending == "interrupt":
        with pytest.raises(KeyboardInterrupt):
            watching.run()
    elif ending == "held iterator":
        with watching:
            held = iter(watching)
            for _ in range(12):
                next(held)
    else:
        for frame in watching:
            if frame.time > 0.7 and ending == "break":
                break
            if frame.time > 0.7:
                watching.stop()
    assert sorted(row["status"] for row in rows(log)) == ["known", "stranger"]
    assert len(list(open_video(output).frames)) >= 12


def test_a_callback_that_raises_costs_no_row(yunet, two_people, tmp_path):
    with pytest.raises(ZeroDivisionError):
        watch(yunet, two_people, fps=15, log=tmp_path / "log.csv", on_visit=lambda _: 1 / 0).run()
    assert len(rows(tmp_path / "log.csv")) == 2


def test_names_stay_text_and_none_passes_for_a_stranger(tmp_path):
    names = [None, "unknown", "stranger", "=1+1", 'Zoë, "李"']
    log_of(tmp_path / "log.csv", "@door.mp4").add([Visit(n, 1, 62.5, 3.14159) for n in names])
    logged = rows(tmp_path / "log.csv")
    assert [row["name"] for row in logged] == ["", "unknown", "stranger", "'=1+1", 'Zoë, "李"']
    assert [row["status"] for row in logged] == ["stranger"] + ["known"] * 4
    assert list(logged[1].values()) == ["unknown", "1.00", "62.50", "3.14", "known", "'@door.mp4"]


def test_a_camera_is_logged_by_the_clock(tmp_path):
    log_of(tmp_path / "log.csv", is_live=True).add([Visit("Ada", 1.8e9, 1.8e9 + 5, 3)])
    moment = datetime.fromisoformat(rows(tmp_path / "log.csv")[0]["last_seen"])
    assert moment.tzinfo
    assert moment.timestamp() == 1.8e9 + 5


def test_an_earlier_log_is_added_to_even_after_a_spreadsheet_saved_it(tmp_path):
    path = tmp_path / "log.csv"
    log_of(path).add([Visit("Ada", 0, 1, 3)])
    path.write_text(path.read_text("utf-8-sig").strip(), "utf-8-sig", newline="\r\n")
    log_of(path).add([Visit("Ben", 0, 1, 3)])
    assert [row["name"] for row in rows(path)] == ["Ada", "Ben"]


@pytest.mark.parametrize("later", [[], [Visit("Cy", 4, 5, 3)]])
def test_rows_wait_while_a_spreadsheet_locks_the_log(tmp_path, monkeypatch, caplog, later):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    log = log_of(tmp_path / "log.csv")
    with monkeypatch.context() as patch:
        patch.setattr("facelda.video.log.private_file", refuse)
        log.add([Visit("Ada", 0, 1, 3)])
        log.add([Visit("Ben", 2, 3, 3)])
    log.add(later) if later else log.close()
    names = [row["name"] for row in rows(tmp_path / "log.csv")]
    assert (names, len(caplog.records)) == (["Ada", "Ben", *(visit.name for visit in later)], 1)


def test_a_log_moved_away_is_begun_again(tmp_path):
    log = log_of(tmp_path / "log.csv")
    (tmp_path / "log.csv").rename(tmp_path / "old.csv")
    log.add([Visit("Ada", 0, 1, 3)])
    assert [row["name"] for row in rows(tmp_path / "log.csv")] == ["Ada"]


@pytest.mark.parametrize("option", ["output", "log"])
@pytest.mark.parametrize("target", ["in.mp4", "link.mp4", "model.mp4", "folder.mp4"])
def test_no_existing_file_is_harmed(haar, tmp_path, option, target):
    video = save(tmp_path / "in.mp4", film([], 0.2))
    symlink(tmp_path / "link.mp4", video)
    (tmp_path / "folder.mp4").mkdir()
    haar.save(tmp_path / "model.mp4")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}
    files = {"output": tmp_path / "new.mp4", "log": tmp_path / "new.csv", option: tmp_path / target}
    with pytest.raises(VideoError, match="Give a new name"):
        watch(haar, video, **files)
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "options",
    [
        {"fps": 0},
        {"smallest_face": -1},
        {"output": "same.mp4", "log": "./same.mp4"},
        {"video": 1.5},
    ],
)
def test_impossible_arguments_are_refused(haar, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ParameterError):
        watch(haar, **{"video": [], **options})
