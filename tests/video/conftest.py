import shutil

import pytest

from facelda import Recognizer
from tests.video.scenes import head
from tests.video.servers import MediaMTX, Mosquitto

SUBJECTS = {"Ada": 1, "Ben": 2, "Cy": 3, "Dee": 4, "stranger": 7, "other stranger": 10}
ENROLLED = ("Ada", "Ben", "Cy", "Dee")
MOODS = ("happy", "sad", "sleepy", "wink", "centerlight")


@pytest.fixture(scope="session")
def photo(faces):
    return lambda name, mood="normal": faces / "yale" / f"subject{SUBJECTS[name]:02}.{mood}"


@pytest.fixture(scope="session")
def heads(photo):
    """Each person, from a photo that no model is trained on."""
    return {name: head(photo(name)) for name in SUBJECTS}


@pytest.fixture(scope="session")
def train(photo):
    def train(people=ENROLLED, moods=MOODS, **settings):
        names = [name for name in people for _ in moods]
        return Recognizer.train([photo(n, m) for n in people for m in moods], names, **settings)

    return train


@pytest.fixture(scope="session")
def haar(train):
    return train(detector="haar")


@pytest.fixture(scope="session")
def trained_yunet():
    return []


@pytest.fixture
def yunet(train, yunet_weights, trained_yunet):
    """Trained once, though its weights are in place only for one test at a time."""
    if not trained_yunet:
        trained_yunet.append(train(detector="yunet"))
    return trained_yunet[0]


@pytest.fixture(params=["haar", "yunet"])
def recognizer(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def trained_deep():
    return []


@pytest.fixture
def deep(train, weights, trained_deep):
    if not trained_deep:
        trained_deep.append(train(moods=MOODS[:3], features="deep"))
    return trained_deep[0]


def _server(kind, program, require, folder):
    require(shutil.which(program), f"{program} is not installed")
    server = kind(folder)
    yield server
    server.kill()


@pytest.fixture
def broker(require, tmp_path):
    """Not yet started."""
    yield from _server(Mosquitto, "mosquitto", require, tmp_path)


@pytest.fixture
def rtsp(require, tmp_path_factory):
    """Not yet started."""
    yield from _server(MediaMTX, "mediamtx", require, tmp_path_factory.mktemp("rtsp"))
