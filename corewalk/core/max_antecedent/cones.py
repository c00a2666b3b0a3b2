"""Small geometry on cones and polytopes, all by non-negative least squares."""

from collections.abc import Callable, Iterator

import numpy as np

from corewalk.core.arrays import FloatArray

# Past this many vertices, any direction that surely ascends will do in place of the steepest.
_EXACT_VERTICES = 150
# The rounding error of a mixture of unit vectors, per unit of its shares. A thin cone has large shares.
_ROUNDING = 1e-14


def _nonnegative_fit(columns: FloatArray, target: FloatArray) -> FloatArray:
    # Importing this takes a tenth of a second, so it waits until training needs it.
    from scipy.optimize import nnls

    if not columns.size:
        return np.zeros(columns.shape[1])
    return nnls(columns, target, maxiter=100 + 30 * sum(columns.shape))[0]


def unit_rows(matrix: FloatArray) -> FloatArray:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def project(point: FloatArray, normals: FloatArray) -> FloatArray:
    """The nearest point at which every `normals @ x` ≥ 0."""
    normals = unit_rows(normals)
    return point + normals.T @ _nonnegative_fit(normals.T, -point)


def interior_point(normals: FloatArray) -> FloatArray | None:
    """A point well inside the cone `normals @ x` ≥ 0, on no special line; None if none is found.

    It is the shortest x that clears each face by an irregular margin (Lawson and Hanson's
    least-distance programme).
    """
    normals = unit_rows(normals)
    margins = 1 + np.sin(1 + np.arange(len(normals))) ** 2
    target = np.append(np.zeros(normals.shape[1]), 1.0)
    touching = _nonnegative_fit(np.vstack([normals.T, margins]), target) > 0
    point = np.linalg.lstsq(normals[touching], margins[touching])[0]
    return point if (normals @ point > 0.5).all() else None


def shortest_mixture(
    first: FloatArray, least_along: Callable[[FloatArray], FloatArray], noise: float
) -> FloatArray:
    """The shortest vector in a polytope, by Wolfe's algorithm.

    `first` is a vertex, and `least_along(d)` gives the vertex with the least product with d.
    """
    vertices, shortest, added = first[None], first, 0
    while (length := float(np.linalg.norm(shortest))) > noise:
        vertex = least_along(shortest)
        shortfall = length**2 - vertex @ shortest
        added += 1
        if shortfall <= noise * length or (added > _EXACT_VERTICES and shortfall < length**2 / 2):
            break
        vertices = np.vstack([vertices, vertex])
        size = np.linalg.norm(vertices, axis=1).max()
        columns = np.vstack([vertices.T / size, np.ones(len(vertices))])
        shares = _nonnegative_fit(columns, np.append(np.zeros(len(first)), 1.0))
        mixture = vertices.T @ shares / shares.sum()
        if shares[-1] == 0 or added > 100 * _EXACT_VERTICES:
            break
        vertices, shortest = vertices[shares > 0], mixture
    return shortest


def exits(normals: FloatArray, inside: FloatArray) -> Iterator[tuple[FloatArray, FloatArray]]:
    """For each face of the cone `normals @ x` ≥ 0, a point within that face and a direction out through it.

    Clarkson's method: a normal that is no mixture of the faces known so far gives a ray that
    misses them all, and what that ray meets first is another face.
    """
    normals = unit_rows(normals)
    clearances = normals @ inside
    faces: list[int] = []
    undecided = np.argsort(clearances)
    while len(undecided):
        normal, known = normals[undecided[0]], normals[faces]
        shares = _nonnegative_fit(known.T, normal)
        ray = known.T @ shares - normal
        if (length := np.linalg.norm(ray)) > _ROUNDING * (1 + shares.sum()):
            ray /= length
            speeds = -(normals @ ray) / clearances
            face = int(speeds.argmax())
            if speeds[face] > 0 and face not in faces:
                faces.append(face)
                yield inside + ray / speeds[face], ray
                undecided = undecided[undecided != face]
                continue
        undecided = undecided[1:]
        if shares.any() and len(undecided):
            # The same few faces make many of the other normals redundant too.
            basis, others = known[shares > 0].T, normals[undecided].T
            fit = np.linalg.lstsq(basis, others)[0].clip(0)
            undecided = undecided[
                np.abs(basis @ fit - others).max(axis=0) > _ROUNDING * (1 + fit.sum(axis=0))
            ]
