"""The same face gives the same name, however its photo was saved."""

import tracemalloc

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from facelda import Recognizer
from tests.helpers import grey, labelled, names_in, pasted, yale

STORED_AS = {
    1: None,
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture(scope="module")
def photo(faces):
    return Image.open(yale(faces, 3)[-1]).convert("L")


@pytest.mark.parametrize("orientation", STORED_AS)
def test_exif_orientations(yale_model, photo, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = photo if orientation == 1 else photo.transpose(STORED_AS[orientation])
    stored.save(tmp_path / "p.jpg", exif=exif, quality=95)
    [match] = yale_model.identify(tmp_path / "p.jpg")
    assert match.name == "y3"
    assert match.box == pytest.approx(yale_model.identify(photo)[0].box, abs=6)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *((kind, "RGB") for kind in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")),
        *(("PNG", mode) for mode in ("L", "P", "LA", "RGBA")),
        ("JPEG", "CMYK"),
        ("TIFF", "CMYK"),
        ("PPM", "L"),
    ],
)
@pytest.mark.parametrize("name", ["写真.JPG", "без расширения"])
def test_formats_and_modes_under_any_name(yale_model, photo, tmp_path, kind, mode, name):
    if kind == "HEIF":
        pillow_heif.from_pillow(photo.convert(mode)).save(tmp_path / name, quality=80)
    else:
        photo.convert(mode).save(tmp_path / name, kind)
    assert names_in(yale_model, [tmp_path / name]) == ["y3"]


def test_depths_and_arrays(yale_model, photo, tmp_path):
    pixels = np.array(photo)
    wide = pixels.astype(np.uint16)
    Image.fromarray(wide * 257).save(tmp_path / "16.png")
    Image.fromarray(wide * 16).save(tmp_path / "12.tif")
    (tmp_path / "text.pgm").write_text(f"P2 320 243 1020\n{' '.join(map(str, wide.ravel() * 4))}\n")
    arrays = [wide * 257, wide * 16, pixels / 255, pixels.astype("f4"), np.asfortranarray(pixels)]
    forms = [*tmp_path.iterdir(), *arrays, np.dstack([pixels] * 3)[..., ::-1]]
    assert names_in(yale_model, forms) == ["y3"] * len(forms)


def test_a_50_megapixel_photo(yale_model, photo, tmp_path):
    photo.resize((8160, 6196)).convert("RGB").save(tmp_path / "big.jpg")
    [match] = yale_model.identify(tmp_path / "big.jpg")
    assert match.name == "y3"
    assert np.divide(match.box, 25.5) == pytest.approx(yale_model.identify(photo)[0].box, abs=6)


@pytest.mark.parametrize("detector", ["haar", "yunet"])
@pytest.mark.parametrize(("tile", "size"), [((120, 91), (1280, 720)), ((240, 182), (4000, 3000))])
def test_a_group_photo_of_30_small_faces(faces, yunet_weights, detector, tile, size):
    albums = {f"y{n}": yale(faces, n)[:6] for n in range(1, 16)}
    recognizer = Recognizer.train(*labelled(albums), detector=detector)
    tiles = [
        Image.open(yale(faces, 1 + n % 15)[-1 - 2 * (n // 15)]).convert("L") for n in range(30)
    ]
    width, height = size[0] // 6, size[1] // 5
    corners = [(n % 6 * width, n // 6 * height) for n in range(30)]
    matches = recognizer.identify(
        pasted([np.array(t.resize(tile)) for t in tiles], corners, size, 255)
    )
    truth = [f"y{1 + (m.box[1] // height * 6 + m.box[0] // width) % 15}" for m in matches]
    assert [match.nearest for match in matches] == truth
    assert len(matches) == 30
    assert sum(match.name is not None for match in matches) >= 27


def test_training_holds_only_a_few_photos_at_once(faces):
    def large_photos():
        for n in range(24):
            yield grey(yale(faces, 1 + n % 4)[n // 4]).repeat(16, 0).repeat(16, 1)  # 20 MB

    tracemalloc.start()
    Recognizer.train(large_photos(), [f"y{n % 4}" for n in range(24)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
