"""Learn the sex of a name from its spelling, and write corewalk/trained/given-names.npz.

The names are those that the package Faker lists for some sixty countries in Latin letters.
"""

import importlib
import pkgutil
import zlib
from collections import Counter, defaultdict

import numpy as np
from scipy import optimize, sparse, special

from corewalk.core.arrays import FloatArray
from corewalk.english.given_names import ROWS, UNIT, WEIGHTS_FILE, rows_of, without_accents
from corewalk.models.storage import TRAINED

_LISTS = {
    "man": ("first_names_male", "first_romanized_names_male"),
    "woman": ("first_names_female", "first_romanized_names_female"),
    "surname": ("last_names", "last_romanized_names"),
}
_L2 = 2


def listed_names() -> dict[str, Counter[str]]:
    """For each word, in how many countries' lists it is a man's name, a woman's name or a surname."""
    from faker.providers import person

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for country in pkgutil.iter_modules(person.__path__):
        provider = importlib.import_module(f"{person.__name__}.{country.name}").Provider
        for kind, lists in _LISTS.items():
            names = [name for each in lists for name in getattr(provider, each, ())]
            for word in set(map(without_accents, names)):
                if word.isascii() and word.isalpha():
                    counts[word][kind] += 1
    return dict(sorted(counts.items()))


def fitted(pieces: sparse.csr_array, yes: FloatArray, no: FloatArray) -> FloatArray:
    """Logistic regression, where each word was seen `yes` times with one answer and `no` with the other."""

    def loss(weights: FloatArray) -> tuple[float, FloatArray]:
        odds = pieces @ weights
        value = yes @ np.logaddexp(0, -odds) + no @ np.logaddexp(0, odds) + _L2 / 2 * weights @ weights
        return value, ((yes + no) * special.expit(odds) - yes) @ pieces + _L2 * weights

    return optimize.minimize(loss, np.zeros(ROWS), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def main() -> None:
    names = listed_names()
    cells = [(place, row) for place, word in enumerate(names) for row in rows_of(word)]
    pieces = sparse.csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(names), ROWS))
    men, women, surnames = np.array([[counts[kind] for counts in names.values()] for kind in _LISTS])

    seen = np.array([zlib.crc32(word.encode()) % 10 > 0 for word in names])
    guessed_men, scored = pieces @ fitted(pieces, men * seen, women * seen) > 0, ~seen & (men != women)
    right = np.mean(guessed_men[scored] == (men > women)[scored])
    print(f"Of {np.sum(men + women > 0):,} given names, {scored.sum():,} were held out: {right:.1%} right")

    weights = np.stack([fitted(pieces, men + women, surnames), fitted(pieces, men, women)], axis=1)
    np.savez_compressed(
        TRAINED / WEIGHTS_FILE, weights=(weights / UNIT).round().clip(-127, 127).astype(np.int8)
    )


if __name__ == "__main__":
    main()
