"""Every use of a name outside Streamlit's public API. tests/app/streamlit/test_internals.py checks each."""

from functools import cache
from typing import Any

from streamlit import config
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.runtime.state import SafeSessionState
from streamlit.web import cli

# The `streamlit` command, which takes a list of arguments.
run_command = cli.main
# The public `st.set_option` refuses the server's options.
set_option = config.set_option


def _context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context is not None
    return context


def is_fragment_run() -> bool:
    return bool(_context().fragment_ids_this_run)


def page_id() -> str:
    return _context().page_script_hash


def has_widget_state(key: str) -> bool:
    """Whether Streamlit holds a value for this widget in the form in which the browser reports values."""
    return any(each.id.split("-", 2)[-1] == key for each in _context().session_state.get_widget_states())


def forget_upload(file: Any) -> None:
    """Streamlit would otherwise keep the file's bytes for as long as the tab is open."""
    _context().uploaded_file_mgr.remove_file(_context().session_id, file.file_id)  # type: ignore[attr-defined]


@cache
def let_callbacks_finish() -> None:
    """Keep Streamlit from dropping a click when the next one follows it closely.

    A run begins by reading the browser's widgets and calling their callbacks. If a newer request is waiting,
    Streamlit ends the run during that step, and the click is lost. This makes it end just after the step.
    """
    call_callbacks = SafeSessionState.on_script_will_rerun

    def without_interruption(state: SafeSessionState, *arguments: Any, **named: Any) -> None:
        usual = state._yield_callback
        # SafeSessionState.__setattr__ would store the attribute among the session's values.
        object.__setattr__(state, "_yield_callback", lambda: None)
        try:
            call_callbacks(state, *arguments, **named)
        finally:
            object.__setattr__(state, "_yield_callback", usual)

    SafeSessionState.on_script_will_rerun = without_interruption  # type: ignore[assignment]
