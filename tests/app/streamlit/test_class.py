"""A lecturer and a student in Chromium, on a server that has a host name."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from corewalk.app.hosting.classes import ClassFiles
from corewalk.core import machine
from tests.browser import HOST_NAME, Visitor, app_with, serving
from tests.proxy import proxy
from tests.support import CASES, STORED


@pytest.fixture(scope="module")
def join(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    shutil.copy(CASES / "brackets.txt", folder / "handout.txt")
    shutil.copy(STORED / "exercise-2-explore.json", folder / "week 1.json")
    people = []
    command = app_with(folder, "--host", "127.0.0.1", "--class", "ling 101")
    with serving(command) as (url, _), proxy(url, prefix="/ling") as port:
        token = ClassFiles("ling 101").token

        def joined(by_proxy=False, **screen):
            place = f"{port}/ling" if by_proxy else urlsplit(url).port
            people.append(Visitor(browser, f"http://{HOST_NAME}:{place}", **screen))
            return people[-1].open(f"/?token={token}")

        yield joined
    for person in people:
        person.context.close()
    assert [fault for person in people for fault in person.faults] == []


def test_a_student_has_the_handout_and_the_exercise(join):
    student = join(width=390, height=664, touch=True)
    assert "token" not in student.page.url
    expect(student.mention(1)).to_contain_text("boat")
    student.open("/learn").click("Exercises (1)").click("week 1")
    expect(student.page).to_have_url(f"{student.url}/learn?exercise=week+1")


def test_an_address_drives_nobody_elses_screen_and_a_link_gives_a_copy(join):
    lecturer, student = join(), join()
    lecturer.page.get_by_role("textbox").first.fill("Zebedee met Bo. He smiled.")
    lecturer.click("Read it").set_weight("stop", 2)
    student.open(lecturer.page.url.removeprefix(lecturer.url))
    expect(student.page.locator(".cw-text")).not_to_contain_text("Zebedee")

    link = lecturer.click("Share").click("Make a link").page.get_by_test_id("stCode").first.inner_text()
    student.open(link.strip().removeprefix(student.url))
    expect(student.mention(0)).to_contain_text("Zebedee")
    expect(student.page.get_by_label("stop, exact value")).to_have_value("2.00")
    student.set_weight("stop", 5)
    expect(lecturer.open().page.get_by_label("stop, exact value")).to_have_value("2.00")


def test_present_shows_the_join_link_and_a_reload_does_not_bring_it_back(join):
    lecturer = join(by_proxy=True).click("Present")
    expect(lecturer.page.locator(".cw-join")).to_contain_text(f"{lecturer.url}/?token=")
    lecturer.open("/entities")
    expect(lecturer.page.get_by_alt_text("The join link as a QR code")).to_be_visible()
    expect(lecturer.page.locator(".cw-join")).to_contain_text(f"{lecturer.url}/?token=")
    lecturer.page.get_by_text("Join", exact=True).click()
    expect(lecturer.page.locator(".cw-join")).to_have_count(0)
    expect(lecturer.open().button("✕ Leave presentation")).to_be_visible()
    expect(lecturer.page.locator(".cw-join")).to_have_count(0)


def test_data_names_no_path_of_the_server_and_deletes_the_work(join):
    student = join().set_weight("stop", 7).go("Data")
    expect(student.page.locator(".st-key-keeping")).to_contain_text("on the server")
    assert str(machine.home("data").parent) not in student.page.inner_text("body")
    student.click("Delete my work").click("Delete it all").open()
    expect(student.page.get_by_label("stop, exact value")).not_to_have_value("7.00")
