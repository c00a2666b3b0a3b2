"""Keeping Streamlit from dropping a click when the next one follows it closely.

A run first takes in the browser's widgets and calls their callbacks. If a newer request is waiting, Streamlit
ends the run before or amid that step, and the newer request no longer holds the click. It has no setting for
this, so the step is wrapped here. The run still ends straight after it.
"""

from functools import cache
from typing import Any

from streamlit.runtime.state import SafeSessionState


@cache
def let_callbacks_finish() -> None:
    take_in = SafeSessionState.on_script_will_rerun

    def without_interruption(state: SafeSessionState, *arguments: Any, **named: Any) -> None:
        usual = state._yield_callback
        # Its own __setattr__ would store this among the session's values.
        object.__setattr__(state, "_yield_callback", lambda: None)
        try:
            take_in(state, *arguments, **named)
        finally:
            object.__setattr__(state, "_yield_callback", usual)

    SafeSessionState.on_script_will_rerun = without_interruption  # type: ignore[assignment]
