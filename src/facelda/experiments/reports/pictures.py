"""Pictures of faces, and of what a method has learnt."""

from collections.abc import Sequence

import numpy as np

from facelda.descriptors.describe import descriptor_named, view
from facelda.faces.geometry import Pixels, grey, resized
from facelda.recognition.matcher import Matcher
from facelda.recognition.photos import Photo
from facelda.subspace.arrays import Floats
from facelda.subspace.projection import Projection

SIZE = (96, 112)
BASIS_SIDE = 64
MOST_BASIS_IMAGES = 8
MOST_BASIS_PHOTOS = 1000


def portrait(photo: Photo) -> Pixels:
    """The part of the face that is described."""
    return resized(view(photo.face, photo.region, max(SIZE)), *SIZE)


def basis_images(matcher: Matcher, photos: Sequence[Photo], features: str) -> list[Pixels]:
    """A picture for each leading axis of a matcher that was fitted on these photos.

    An axis over pixels is itself a picture. Any other is shown by how the faces change along it.
    """
    if matcher.neighbours:
        projection = matcher.neighbours.projection
    else:
        axes = matcher.space.weights[:, None] * matcher.space.axes
        projection = Projection(np.zeros(len(axes), axes.dtype), axes)
    if not projection.n_components:
        return []
    projection = projection.truncated(min(projection.n_components, MOST_BASIS_IMAGES))
    if features == "pixels":
        images = projection.basis_images(descriptor_named(features).shape)
    else:
        images = _changes_along(projection, photos[:: len(photos) // MOST_BASIS_PHOTOS + 1])
    return [resized(_shaded(image), *SIZE) for image in images]


def _changes_along(projection: Projection, photos: Sequence[Photo]) -> Floats:
    """The covariance of each pixel with a photo's place along each axis."""
    rows = np.array([photo.descriptors[0] for photo in photos], np.float32)
    features = projection.transform(rows).reshape(len(rows), -1, projection.n_components)
    features -= features.mean(axis=0)
    # An axis of a 2-D method gives a photo many numbers; their main direction stands for them.
    places = np.linalg.svd(features.transpose(2, 0, 1), full_matrices=False)[0][..., 0]
    faces = np.array([grey(view(p.face, p.region, BASIS_SIDE)) for p in photos], np.float32)
    return np.tensordot(places, faces - faces.mean(axis=(1, 2), keepdims=True), 1)


def _shaded(image: Floats) -> Pixels:
    """Zero is middle grey."""
    reach = np.quantile(np.abs(image), 0.995) or 1
    return np.asarray(np.clip(127.5 * (1 + image / reach), 0, 255), np.uint8)
