"""Train the shipped models on LitBank and GUM train, and write them to corewalk/trained/."""

from typing import Any

import corewalk
from benchmarks.corpora import CREDITS, parser_with_corpora
from corewalk.models.storage import TRAINED

# Only in the full graph can a walk reach a later name, so only there are the roots learned.
_VARIANTS: dict[str, dict[str, Any]] = {
    "backward": {"roots": "first"},
    "max-antecedent": {"model": "max-antecedent"},
    "full": {"graph": "full", "max_steps": 80},
}
RECIPES = {
    f"{features}-{variant}": {"features": features, **options}
    for features in ("basic", "rich")
    for variant, options in _VARIANTS.items()
}


def main() -> None:
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=list(RECIPES), help="which models")
    arguments = parser.parse_args()
    documents = arguments.corpora.litbank + arguments.corpora.gum_train
    for name in arguments.only:
        fit = corewalk.train(documents, credits=CREDITS, **RECIPES[name])
        fit.model.save(TRAINED / f"{name}.json")
        print(f"{name}: {fit.stop_reason} after {len(fit.trace) - 1} steps at {fit.objective:.1f}", flush=True)


if __name__ == "__main__":
    main()
