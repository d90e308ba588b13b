import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(os.environ.get("FACELDA_TEST_DATA", Path(__file__).parents[2] / "shared")).resolve()


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks something, except in CI, where that is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def faces(require):
    """The folder that holds orl, yale, yaleb, cmu and lfw."""
    require((DATA / "faces").is_dir(), f"no face sets in {DATA}; set FACELDA_TEST_DATA")
    return DATA / "faces"


@pytest.fixture(scope="session", autouse=True)
def no_weights(tmp_path_factory):
    """Tests start as a fresh install does, whatever the developer has downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACELDA_MODELS", str(tmp_path_factory.mktemp("no-weights")))
        yield


@pytest.fixture
def yunet_weights(require, monkeypatch):
    require((DATA / "models").is_dir(), f"no YuNet weights in {DATA}; set FACELDA_TEST_DATA")
    monkeypatch.setenv("FACELDA_MODELS", str(DATA / "models"))


@pytest.fixture
def deep_weights(monkeypatch):
    package = Path(find_spec("face_recognition_models").origin).parent
    monkeypatch.setenv("FACELDA_MODELS", str(package / "models"))
