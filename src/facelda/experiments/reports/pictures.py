"""Pictures of faces, and of what a method has learnt."""

import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.faces.face import Face
from facelda.faces.geometry import Pixels, grey, resized
from facelda.recognition.model import Model
from facelda.recognition.photos import Photo
from facelda.subspace.arrays import Floats
from facelda.subspace.projection import Projection

SIZE = (96, 112)
MOST_BASIS_IMAGES = 8
MOST_BASIS_PHOTOS = 200


def portrait(photo: Photo) -> Pixels:
    return resized(photo.face.portrait(), *SIZE)


def basis_images(model: Model) -> list[Pixels]:
    """A picture for each leading axis of the channel that decides.

    An axis over pixels is itself a picture. Any other is shown by how the faces change along it.
    """
    if model.matcher is None:
        return []
    crops = [c.channel for c in model.matcher.crops if model.matcher.needs_no_detection(c.size)]
    channel = crops[0] if crops else model.matcher.aligned
    if channel.neighbours:
        projection = channel.neighbours.projection
    else:
        axes = channel.scorer.weights[:, None] * channel.scorer.axes
        projection = Projection(np.zeros(len(axes), axes.dtype), axes)
    if not projection.n_components:
        return []
    projection = projection.truncated(min(projection.n_components, MOST_BASIS_IMAGES))
    if model.settings.features.name == "pixels":
        images = projection.basis_images(channel.descriptor.shape)
    else:
        photos = model.photos[:: len(model.photos) // MOST_BASIS_PHOTOS + 1]
        images = _changes_along(projection, channel.descriptor, [photo.face for photo in photos])
    return [resized(_shaded(image), *SIZE) for image in images]


def _changes_along(projection: Projection, descriptor: Descriptor, faces: list[Face]) -> Floats:
    """The covariance of each pixel with a face's place along each axis."""
    rows = descriptor.describe(faces)
    features = projection.transform(rows).reshape(len(rows), -1, projection.n_components)
    features -= features.mean(axis=0)
    # An axis of a 2-D method gives a photo many numbers; their main direction stands for them.
    places = np.linalg.svd(features.transpose(2, 0, 1), full_matrices=False)[0][..., 0]
    views = np.array([grey(descriptor.view(face)) for face in faces], np.float32)
    return np.tensordot(places, views - views.mean(axis=(1, 2), keepdims=True), 1)


def _shaded(image: Floats) -> Pixels:
    """Zero is middle grey."""
    reach = np.quantile(np.abs(image), 0.995) or 1
    return np.asarray(np.clip(127.5 * (1 + image / reach), 0, 255), np.uint8)
