import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from tests.browser import Visitor, serving
from tests.support import CASES, ROOT


def test_the_app_runs_from_a_wheel_in_any_folder(browser, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    where = [sys.executable, "-c", "from corewalk.app.workspace.samples import BUNDLE; print(BUNDLE)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(tmp_path))

    command = [sys.executable, "-m", "corewalk", "app", str(CASES / "brackets.txt"), "--port"]
    with serving(command, cwd=tmp_path) as (url, server):
        sockets = psutil.Process(server.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
        visitor = Visitor(browser, url).open()
        expect(visitor.mention(1)).to_contain_text("boat")
        expect(visitor.choose("Document", "bush").page.locator(".cw-plot")).to_contain_text("President Bush")
        visitor.context.close()
    assert visitor.faults == []
