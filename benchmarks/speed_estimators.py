"""The estimators beside OpenCV, scikit-learn and the bare matrix products that they need."""

import time
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from facelda import Fisherfaces, RegularizedLDA, WeightedLDA, estimators
from facelda.subspace.neighbours import nearest

from .face_sets import DATA
from .timing import Row, best_seconds, compare, peak_mb

WORKER_MB = 500


def rows() -> Iterator[Row]:
    yield from orl_rows()
    yield from yale_b_rows()
    yield from beside_sklearn("50,000 × 512", *tall_images(), ["svd", "lsqr", "eigen"])
    yield from product_rows("ORL", *load_faces("orl"))
    yield from product_rows("50,000 × 512", *tall_images())
    yield from block_rows()
    yield from dask_rows()


def load_faces(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The float64 images (n, h, w) and integer labels of a set with one folder per person."""
    paths = sorted((DATA / "faces" / name).glob("*/*.p[gn][mg]"))
    if not paths:
        raise SystemExit(f"No faces in {DATA / 'faces' / name}; set FACELDA_TEST_DATA.")
    images = np.stack([np.asarray(Image.open(path)) for path in paths]).astype(float)
    return images, np.unique([path.parent.name for path in paths], return_inverse=True)[1]


def gaussian_classes(count: int, width: int, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    labels = random.permutation(count) % n_classes
    means = random.normal(size=(n_classes, width))
    return means[labels] + random.normal(size=(count, width)), labels


def tall_images() -> tuple[np.ndarray, np.ndarray]:
    samples, labels = gaussian_classes(50_000, 512, 200)
    return samples.reshape(-1, 16, 32), labels


def orl_rows() -> Iterator[Row]:
    images, labels = load_faces("orl")
    ours, opencv = Fisherfaces(), cv2.face.FisherFaceRecognizer_create()
    crops = list(images.astype(np.uint8))
    work, fit = "Fisherfaces.fit, ORL", partial(ours.fit, images, labels)
    yield compare(work, fit, "OpenCV", partial(opencv.train, crops, labels), repeats=15)
    yield compare(
        "Fisherfaces.predict, 400 images",
        partial(ours.predict, images),
        "OpenCV",
        lambda: [opencv.predict(crop) for crop in crops],
        repeats=15,
    )
    yield from beside_sklearn("ORL", images, labels, ["svd"], repeats=15)


def yale_b_rows() -> Iterator[Row]:
    images, labels = load_faces("yaleb")
    yield from beside_sklearn("2,400 × 8,064", images[:2400], labels[:2400], ["svd"])


def beside_sklearn(
    size: str, images: np.ndarray, labels: np.ndarray, solvers: list[str], repeats: int = 5
) -> Iterator[Row]:
    """Fits beside the fastest of these solvers. On wide data, all but svd take minutes."""
    data = images.reshape(len(images), -1), labels
    peers = {
        solver: best_seconds(partial(LinearDiscriminantAnalysis(solver=solver).fit, *data), repeats)
        for solver in solvers
    }
    fastest = min(peers, key=peers.__getitem__)
    for model in (Fisherfaces(), RegularizedLDA(), RegularizedLDA(rule="gaussian")):
        work, fit = f"{model}.fit, {size}".replace("()", ""), partial(model.fit, *data)
        seconds = best_seconds(fit, repeats)
        yield Row(work, f"scikit-learn {fastest}", seconds, peers[fastest], peak_mb(fit))

    def calibrated() -> np.ndarray:
        return model.fit(*data).predict_proba(data[0][:1])

    work, seconds = f"The same and its first prediction, {size}", best_seconds(calibrated, repeats)
    yield Row(work, f"scikit-learn {fastest}", seconds, peers[fastest], peak_mb(calibrated))


def product_rows(size: str, images: np.ndarray, labels: np.ndarray) -> Iterator[Row]:
    """Each fit beside the one Gram or scatter product that it cannot do without."""
    for name in estimators.__all__:
        estimator = getattr(estimators, name)()
        is_2d = "image_shape" in estimator.get_params()
        flat = images.reshape(-1, images.shape[-1] if is_2d else images[0].size)
        is_wide = len(flat) < flat.shape[1]
        factor = flat if is_wide else flat.T
        yield compare(
            f"{name}.fit, {size}",
            partial(estimator.fit, images, labels),
            "its Gram product" if is_wide else "its scatter product",
            partial(np.matmul, factor, factor.T),
        )


def block_rows() -> Iterator[Row]:
    data = gaussian_classes(50_000, 128, 10_000)
    yield compare(
        "WeightedLDA.fit, 10,000 classes × 128",
        partial(WeightedLDA().fit, *data),
        "uniform weights",
        partial(Fisherfaces().fit, *data),
    )
    gallery = np.random.default_rng(0).standard_normal((1_000_000, 64), np.float32)
    probes = gallery[:256] + 0.1
    yield compare(
        "nearest, 256 probes in 1,000,000 × 64",
        partial(nearest, probes, gallery),
        "its distance product",
        partial(np.matmul, probes, gallery.T),
    )


def dask_rows() -> Iterator[Row]:
    """Fit twice as much data as two workers may hold. The peak is the larger worker's."""
    import dask.array as da
    from distributed import Client

    count, width, n_classes, chunk = 1_000_000, 256, 200, 10_000
    labels = np.arange(count) % n_classes
    means = np.random.default_rng(0).normal(size=(n_classes, width))
    noise = da.random.default_rng(0).random((count, width), chunks=(chunk, width))
    samples = noise.map_blocks(
        lambda block: block + means[np.arange(len(block)) % n_classes], dtype=float
    )
    with Client(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=f"{WORKER_MB}MB",
        host="127.0.0.1",
        dashboard_address=None,
    ) as client:
        RegularizedLDA().fit(samples[: 4 * chunk], labels[: 4 * chunk])  # the workers' imports
        start = time.perf_counter()
        RegularizedLDA().fit(samples, labels)
        seconds = time.perf_counter() - start
        reading = best_seconds(samples.sum().compute)
        peaks = client.run(lambda dask_worker: max(dask_worker.monitor.quantities["memory"]) / 1e6)
    work = f"RegularizedLDA.fit, {samples.nbytes / 1e9:.0f} GB on two {WORKER_MB} MB Dask workers"
    yield Row(work, "summing the array", seconds, reading, max(peaks.values()))
