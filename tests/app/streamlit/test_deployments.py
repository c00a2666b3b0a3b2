"""The app in Chromium where people deploy Streamlit: behind proxies, in a frame, and under two names."""

import pytest
from playwright.sync_api import expect

from tests.browser import HOST_NAME
from tests.proxy import proxy

STORY = {"name": "story.txt", "mimeType": "text/plain", "buffer": b"[Zebedee]1 left. [He]1 ran."}


@pytest.fixture(autouse=True)
def _under_other_names(visitor):
    yield
    visitor.faults[:] = [fault for fault in visitor.faults if "request to http://localhost:" not in fault]
    visitor.context.clear_cookies()


def upload_story(place):
    place.locator("input[type=file]").set_input_files(STORY)
    expect(place.get_by_text("Read 1 document")).to_be_visible()


@pytest.mark.parametrize("keeps_host", [True, False], ids=["keeps Host", "rewrites Host"])
def test_work_is_saved_behind_a_proxy_under_a_sub_path(visitor, server, keeps_host):
    with proxy(server, keeps_host=keeps_host, prefix="/user/ann/proxy/8501") as port:
        visitor.url = f"http://{HOST_NAME}:{port}"
        upload_story(visitor.open("/user/ann/proxy/8501/data").page)
        visitor.open("/user/ann/proxy/8501/")
        expect(visitor.mention(0)).to_contain_text("Zebedee")
        expect(visitor.page.locator(".cw-plot")).to_contain_text("Zebedee")


def test_work_is_saved_in_another_sites_frame(visitor, server):
    page = visitor.page
    # Any page of another site will do.
    page.goto(f"{server.replace('127.0.0.1', 'localhost')}/_stcore/health")
    frame = page.frame_locator("iframe")
    page.set_content(f'<iframe src="{server}/data" width="1300" height="700"></iframe>')
    upload_story(frame)
    page.set_content(f'<iframe src="{server}/" width="1300" height="700"></iframe>')
    expect(frame.locator(".cw-text")).to_contain_text("Zebedee")


def test_localhost_leads_to_the_same_work_and_brings_its_own_along(visitor, server):
    page, alias = visitor.page, server.replace("127.0.0.1", "localhost")
    visitor.open().set_weight("stop", 7)
    # In a frame the page stays at localhost, as it did everywhere in earlier releases.
    page.goto(f"{alias}/_stcore/health")
    page.set_content(f'<iframe src="{alias}/data" width="1300" height="700"></iframe>')
    upload_story(page.frame_locator("iframe"))
    page.goto(f"{alias}/data")
    expect(page).to_have_url(f"{server}/data")
    expect(page.locator(".cw-documents")).to_contain_text("story")
    expect(visitor.settle().go("Explore").page.get_by_label("stop, exact value")).to_have_value("7.00")
