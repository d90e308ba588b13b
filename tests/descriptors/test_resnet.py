import dlib
import numpy as np

from facelda.descriptors.resnet import ResNet
from facelda.io.weights import DLIB_RESNET, locate
from tests.helpers import drawn


def test_embeddings_equal_dlibs_own(deep_weights):
    path = locate(DLIB_RESNET)
    chips = [
        np.dstack([np.tile(drawn(n, i), (2, 3))[:150, :150] for i in range(3)]) for n in (1, 2)
    ]
    expected = dlib.face_recognition_model_v1(str(path)).compute_face_descriptor(chips)
    np.testing.assert_allclose(
        ResNet(path.read_bytes())(np.stack(chips)), np.array(expected), atol=1e-5
    )
