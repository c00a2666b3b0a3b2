import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from tests.browser import Visitor, serving
from tests.support import CASES, ROOT


def test_the_app_runs_from_a_wheel_in_any_folder(browser, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    where = [sys.executable, "-c", "from corewalk.workspace.samples import BUNDLE; print(BUNDLE)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(tmp_path))

    command = [sys.executable, "-m", "corewalk", "app", str(CASES / "brackets.txt"), "--port"]
    with (tmp_path / "log").open("w") as log, serving(command, cwd=tmp_path, log=log) as (url, _):
        visitor = Visitor(browser, url).open()
        expect(visitor.mention(1)).to_contain_text("boat")
        expect(visitor.choose("Document", "bush").page.locator(".cw-plot")).to_contain_text("President Bush")
        visitor.context.close()
    assert visitor.faults == []
    # Streamlit names its address only when it listens on that one alone.
    assert f"started on {url.removeprefix('http://')}" in (tmp_path / "log").read_text()
