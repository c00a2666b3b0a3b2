"""The widget in Chromium. Notebook 7 brings JupyterLab with it, and one server serves both."""

import os
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import CHROMIUM, Visitor, chromium, serving

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None and not os.environ.get("CI"), reason="Chromium is not on PATH"),
]

CELLS = [
    'import corewalk\n(story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")',
    'corewalk.explore(story, corewalk.load_model("basic"))',
    "import time\ntime.sleep(1)",
]
# On a busy browser, anywidget's two seconds pass before the widget's script has loaded.
MISS_THE_DEADLINE = """{
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (milliseconds) => timeout(milliseconds === 2000 ? 0 : milliseconds);
    const address = URL.createObjectURL;
    const pause = "await new Promise((go) => setTimeout(go, 50));";
    URL.createObjectURL = (blob) => address(new Blob([pause, blob], blob));
}"""
SERVER = [
    *("-m", "notebook", "--allow-root", "--no-browser", "--ip=127.0.0.1", "--IdentityProvider.token=test"),
    *("--LabApp.extension_manager=readonly", "--LabApp.news_url="),
    *("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--port"),
]


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder / name))
        with serving([sys.executable, *SERVER], cwd=folder) as (url, _), chromium() as browser:
            yield folder, url, browser


@pytest.mark.parametrize("front", ["notebooks", "lab/tree"], ids=["Notebook 7", "JupyterLab"])
def test_the_widget_draws_and_answers_after_run_all_even_if_it_started_late(jupyter, front):
    folder, url, browser = jupyter
    name, kernel = f"{front[:3]}.ipynb", {"name": "python3", "display_name": "Python 3"}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / name)
    visitor = Visitor(browser, url, height=1200)
    page = visitor.page
    page.add_init_script(MISS_THE_DEADLINE)
    # If Run All came before the kernel had started, Jupyter would ask which kernel to use.
    session = {"path": name, "name": name, "type": "notebook", "kernel": {"name": "python3"}}
    assert page.request.post(f"{url}/api/sessions?token=test", data=session).ok
    page.goto(f"{url}/{front}/{name}?token=test")
    expect(page.locator(".jp-Toolbar-kernelName")).to_contain_text("Python 3")
    page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()
    # Notebook 7 has a script error of its own as it starts.
    visitor.faults[:] = [fault for fault in visitor.faults if not fault.startswith("script error")]
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()

    expect(page.locator(".cw-plot")).to_contain_text("Ada: 2 mentions")
    box = page.get_by_label("stop, exact value")
    box.fill("30")
    box.press("Enter")
    expect(page.locator(".cw-tag")).to_have_text(["★0", "★1"])
    assert set(visitor.faults) == {"script error: [anywidget] Failed to initialize model."}
    visitor.context.close()
