import pytest

from facelda import Recognizer
from tests.video.scenes import head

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
