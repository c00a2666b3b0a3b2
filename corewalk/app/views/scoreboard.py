"""What the scoreboard view draws: a small table of live scores, each with its explanation."""

import math
from collections.abc import Mapping
from typing import Any

from corewalk.models.game_score import GameScore

_METRICS = {"muc": "MUC", "bcub": "B³", "ceafe": "CEAFe"}


def scoreboard_data(
    scores: Mapping[str, float],
    games: Mapping[str, GameScore],
    trained_on: bool,
    corrected: bool = False,
    why_no_reward: str = "",
) -> dict[str, Any]:
    """The data of scoreboard.js: rows of cells, each {text, help}."""
    metrics = " · ".join(f"{name} {100 * scores[key]:.1f}" for key, name in _METRICS.items())
    rows = [
        [
            {
                "text": "The game",
                "help": "Each mention walks, and earns 1 if it stops at its gold cluster's root.",
            },
            {
                "text": "reward",
                "help": "Total expected reward, Σ_i Σ_j ρ_j P[i,j] (August note, eqs. 4 and 8).",
            },
            {"text": "log-reward", "help": "Σ_i log Σ_j ρ_j P[i,j] (August note, eq. 11)."},
        ]
    ]
    for name, game in games.items():
        log = f"{game.log_reward:.2f}".replace("-", "−") if math.isfinite(game.log_reward) else "−∞"
        never = why_no_reward if log == "−∞" else repr(game.log_reward)
        rows.append(
            [
                {
                    "text": name,
                    "help": "A gold cluster's root is its pinned mention. Without a pin, the members share "
                    "the root as training learned (ρ), or else the first mention is the root.",
                },
                {"text": f"{game.reward:.2f} of {game.walks:,}", "help": repr(game.reward)},
                {"text": log, "help": never},
            ]
        )
    warnings = {
        "The model was trained on this document.": trained_on,
        "These include your corrections.": corrected,
    }
    return {
        "headline": f"Score against the labels: {100 * scores['conll_f1']:.1f}",
        "help": "CoNLL F1, out of 100: the mean F1 of MUC, B³ and CEAFe, singletons included.",
        "detail": f"CoNLL F1 {100 * scores['conll_f1']:.1f}: {metrics}",
        "warning": " ".join(text for text, applies in warnings.items() if applies),
        "rows": rows,
        "note": why_no_reward,
    }
