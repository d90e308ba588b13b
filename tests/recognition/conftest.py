import copy

import pytest

from facelda import Recognizer
from tests.helpers import drawn_albums, labelled, orl, yale


@pytest.fixture(scope="session")
def _orl_model(faces):
    return Recognizer.train(*labelled({f"s{n}": orl(faces, n, range(1, 6)) for n in range(1, 21)}))


@pytest.fixture
def orl_model(_orl_model):
    """People s1 to s20, from their first five crops."""
    return copy.copy(_orl_model)


@pytest.fixture(scope="session")
def yale_model(faces):
    """People y1 to y10, from their first five uncropped photos. Not to be changed."""
    return Recognizer.train(*labelled({f"y{n}": yale(faces, n)[:5] for n in range(1, 11)}))


@pytest.fixture
def drawn_model():
    return Recognizer.train(*labelled(drawn_albums()), detector="none")
