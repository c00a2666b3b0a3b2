"""The sliders' direct line gives what a run of Streamlit's gives, or else leaves the move to that."""

import asyncio
import json

import pytest

from benchmarks.simulated_tab import SimulatedTab
from tests.browser import serving


@pytest.fixture(scope="module")
def url():
    with serving() as (address, _):
        yield address


def move(serial="a", **values):
    return {"values": values, "gesture": serial, "serial": serial}


async def joined(url, like=None):
    await (tab := SimulatedTab(like and like.cookies)).join(url)
    return tab


async def posted(tab, message):
    status, body = await tab.post(json.dumps(message))
    return json.loads(body) if status == 200 else status


def shown(tab, key):
    return json.loads(tab.views[key])["view"]


def stop_in(tab):
    return next(each["value"] for each in shown(tab, "weights")["sliders"] if each["name"] == "stop")


def test_a_reply_holds_what_streamlit_would_draw(url):
    async def compare():
        direct, usual = await joined(url), await joined(url)
        before = shown(usual, "text")
        reply = await posted(direct, move(stop=9))
        await usual.tell("weights", move(stop=9))
        # As direct.js does, take the words from the earlier data.
        assert "tokens" not in reply["views"]["text"]
        reply["views"]["text"] = before | reply["views"]["text"]
        assert reply["views"] == {
            key: shown(usual, key) for key in ("walk-graph", "text", "scores", "weights")
        }
        assert reply["views"]["text"] != before
        assert reply["moves"] > direct.line["moves"]

        await direct.run()
        assert (direct.line["moves"], stop_in(direct)) == (reply["moves"], 9)

    asyncio.run(compare())


def test_a_tab_that_is_behind_or_has_left_the_page_is_left_to_streamlit(url):
    async def two_tabs():
        first = await joined(url)
        second = await joined(url, like=first)
        await second.drag(move(stop=2))
        assert await posted(first, move(stop=3)) == 409
        await first.drag(move(stop=3))
        assert stop_in(first) == 3
        await first.go("data")
        assert await posted(first, move(stop=4)) == 409
        await first.go("")
        assert stop_in(first) == 3

    asyncio.run(two_tabs())


def test_a_refused_move_is_told_by_a_run_of_the_page(url):
    async def refuse():
        tab = await joined(url)
        await tab.drag(move(no_such_weight=1))
        (error,) = tab.errors
        assert "such" in error

    asyncio.run(refuse())


def test_a_post_that_is_no_move_of_this_tab_changes_nothing(url):
    async def post():
        tab = await joined(url)
        before = stop_in(tab)
        for bad in ([], move(), move(stop="high"), {"button": "Reset"}):
            assert await posted(tab, bad) == 400
        assert await posted(tab, move("a" * 6000, stop=9)) == 413
        tab.line["secret"] = "from before a restart"
        assert await posted(tab, move(stop=9)) == 404
        await tab.run()
        assert stop_in(tab) == before

    asyncio.run(post())
