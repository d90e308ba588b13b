import hashlib
import subprocess
import sys

import pytest

from facelda.errors import MissingDependencyError
from facelda.io.weights import (
    DLIB_LANDMARKS,
    DLIB_RESNET,
    YUNET,
    is_present,
    locate,
    models_folder,
    orl_folder,
)


def test_the_folder_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("FACELDA_MODELS", str(tmp_path))
    assert (models_folder(), orl_folder()) == (tmp_path, tmp_path / "orl")
    monkeypatch.setenv("FACELDA_MODELS", "")
    assert "facelda" in models_folder().parts


def test_missing_weights_say_how_to_get_them():
    assert not is_present(DLIB_RESNET)
    with pytest.raises(MissingDependencyError, match="facelda download deep"):
        locate(DLIB_RESNET)


def test_a_partial_copy_is_not_handed_out(monkeypatch, tmp_path):
    monkeypatch.setenv("FACELDA_MODELS", str(tmp_path))
    (tmp_path / YUNET.name).write_bytes(b"version https://git-lfs")
    with pytest.raises(MissingDependencyError, match=r"damaged.*facelda download yunet"):
        locate(YUNET)


@pytest.mark.parametrize("weights", [YUNET, DLIB_RESNET, DLIB_LANDMARKS], ids=lambda w: w.name)
def test_the_pins_match_the_real_files(request, weights):
    request.getfixturevalue(f"{weights.download}_weights")
    assert hashlib.sha256(locate(weights).read_bytes()).hexdigest() == weights.sha256


def test_names_weights_and_sources_load_no_heavy_library():
    code = (
        "import sys, facelda.io.weights, facelda.io.names, facelda.io.sources.source;"
        "print({'numpy', 'PIL', 'pooch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
