"""Each private name of Streamlit's that the app uses. After an upgrade, a failure here says what to adapt."""

import ast
import dataclasses
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.state import SafeSessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec
from streamlit.testing.v1 import AppTest

from corewalk.app.streamlit import internals

ROOT = Path(__file__).parents[3]
PUBLIC_IMPORTS = {"streamlit", "streamlit.delta_generator.DeltaGenerator"}
# Modules that `import streamlit` happens to make reachable as attributes.
PRIVATE_ATTRIBUTES = {"runtime", "config", "web", "proto", "elements"}


def run(script):
    app = AppTest.from_function(script, default_timeout=60).run()
    assert not app.exception
    return app


@pytest.mark.parametrize(
    "name", ["fragment_ids_this_run", "session_id", "session_state", "uploaded_file_mgr"]
)
def test_the_context_of_a_run_has_the_field(name):
    assert name in {field.name for field in dataclasses.fields(ScriptRunContext)}


def test_a_run_of_the_whole_page_is_no_fragment_run():
    def script():
        import streamlit as st

        from corewalk.app.streamlit import internals

        st.session_state["seen"] = st.fragment(internals.is_fragment_run)()

    assert run(script).session_state["seen"] is False


def test_page_script_hash_tells_pages_apart():
    def script():
        import streamlit as st

        from corewalk.app.streamlit import internals

        def draw():
            st.session_state["id"] = internals.page_id()

        st.navigation([st.Page(draw, url_path=st.session_state.get("page", "first"))]).run()

    app = run(script)
    first = app.session_state["id"]
    assert app.run().session_state["id"] == first
    app.session_state["page"] = "second"
    assert app.run().session_state["id"] != first


def test_the_id_of_a_widgets_state_ends_with_its_key():
    def script():
        import streamlit as st

        from corewalk.app.streamlit import internals

        st.checkbox("Box", key="a-key")
        st.session_state["seen"] = [internals.has_widget_state(key) for key in ("a-key", "key")]

    assert run(script).checkbox[0].check().run().session_state["seen"] == [True, False]


def test_remove_file_drops_the_bytes_of_an_upload(monkeypatch):
    files, record = MemoryUploadedFileManager("/upload"), UploadedFileRec("id", "a.txt", "text/plain", b"Ada")
    files.add_file("session", record)
    context = SimpleNamespace(uploaded_file_mgr=files, session_id="session")
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    assert files.get_files("session", ["id"])
    internals.forget_upload(UploadedFile(record, None))
    assert not files.get_files("session", ["id"])


def test_a_waiting_request_does_not_end_a_run_before_its_callbacks():
    def a_request_is_waiting():
        raise InterruptedError

    internals.let_callbacks_finish()
    heard, inner = [], mock.MagicMock()
    state = SafeSessionState(inner, a_request_is_waiting)
    assert state._yield_callback is a_request_is_waiting
    inner.on_script_will_rerun = lambda *_, **__: heard.append("key" in state)
    state.on_script_will_rerun(None)
    assert heard == [False]
    with pytest.raises(InterruptedError):
        state["key"] = 1


def test_set_option_sets_an_option_of_the_server():
    before = st.get_option("server.maxUploadSize")
    try:
        internals.set_option("server.maxUploadSize", before + 1)
        assert st.get_option("server.maxUploadSize") == before + 1
    finally:
        internals.set_option("server.maxUploadSize", before)


def test_the_streamlit_command_takes_the_flags_that_corewalk_app_gives_it(capsys):
    with pytest.raises(SystemExit, match="0"):
        internals.run_command(["run", "--help"])
    assert {"--server.port", "--server.address"} <= set(capsys.readouterr().out.split())


def private_names(source):
    for node in ast.walk(ast.parse(source)):
        imported = []
        if isinstance(node, ast.Import):
            imported = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("st", "streamlit"):
            is_private = node.attr.startswith("_") or node.attr in PRIVATE_ATTRIBUTES
            imported = [f"streamlit.{node.attr}"] if is_private else []
        yield from (name for name in imported if name.startswith("streamlit.") and name not in PUBLIC_IMPORTS)


def test_no_other_module_uses_a_private_name():
    assert (
        len(list(private_names("from streamlit import config\nimport streamlit.web\nst.runtime, st._main")))
        == 4
    )
    files = [ROOT / "app.py", *(ROOT / "corewalk").rglob("*.py")]
    users = {file.name for file in files if any(private_names(file.read_text("utf-8")))}
    assert users == {"internals.py"}
