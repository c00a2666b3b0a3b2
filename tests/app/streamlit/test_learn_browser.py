import json

from playwright.sync_api import expect

from corewalk.app.controllers.learn.exercise import Exercise
from corewalk.app.lessons.climbing import search_from
from corewalk.app.snapshots.regions import RegionsSnapshot

OVERFLOW = """() => [...document.querySelectorAll('[data-testid="stMain"], .st-key-learn-words')]
    .map((box) => box.scrollHeight - box.clientHeight)"""
# Where the walkers' canvas has ink, as the mean of its pixels' places; null while it is blank.
INK = """() => {
    const canvas = document.querySelector('.cw-walkers canvas');
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let count = 0, total = 0;
    for (let at = 3; at < data.length; at += 4) if (data[at]) count++, total += at;
    return count ? total / count : null;
}"""


def test_walkers_move_and_are_counted_and_the_lesson_opens_in_explore(visitor):
    page = visitor.open("/learn?lesson=game").page
    page.get_by_role("button", name="Release 1,000").first.click()
    first = page.wait_for_function(INK).json_value()
    page.wait_for_function(f"(first) => ({INK})() !== first", arg=first)
    expect(page.locator(".cw-heading")).to_have_text("1,000 of 1,000 stopped")
    assert abs(int(page.locator(".cw-count").first.get_attribute("data-count")) - 671) < 30
    assert page.evaluate(OVERFLOW) == [0, 0]

    visitor.click("▶")
    assert "lesson=probabilities" in page.url
    box = page.locator(".st-key-learn-figure").get_by_text("0.16", exact=True).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page.locator(".st-key-learn-reading")).to_contain_text("The score of stopping")
    visitor.set_weight("stop", 2.5).click("Open in Explore")
    expect(page.get_by_label("stop, exact value")).to_have_value("2.50")
    expect(visitor.mention(3)).to_contain_text("the ferry")


def test_an_exercise_goes_from_explore_to_learn_and_is_presented(visitor, tmp_path):
    page = visitor.open("/?sample=chain&mention=2&weight=stop=2").click("Share").page
    page.get_by_role("tab", name="Exercise").click()
    button = visitor.settle().button("Save the exercise").bounding_box()
    page.get_by_role("textbox", name="Question").fill("Is <b>this</b> **one** cluster?")
    with page.expect_download() as download:
        page.mouse.click(button["x"] + 5, button["y"] + 5)
    download.value.save_as(file := tmp_path / "exercise.json")
    assert json.loads(file.read_text("utf-8"))["controls"] == ["stop"]

    visitor.open("/learn").click("Exercises")
    page.locator('input[type="file"]').set_input_files(file)
    expect(page.locator(".st-key-learn-question")).to_have_text("Is <b>this</b> **one** cluster?")
    expect(page.get_by_role("slider")).to_have_count(1)
    visitor.set_weight("stop", 10)
    expect(page.locator(".st-key-learn-reading")).to_contain_text("Clusters: 8")

    size = "parseFloat(getComputedStyle(document.documentElement).fontSize)"
    assert visitor.click("Present").page.evaluate(size) > 20
    assert page.evaluate(OVERFLOW) == [0, 0]
    assert visitor.click("✕ Leave presentation").page.evaluate(size) == 16


def test_a_long_exercise_shows_its_progress_and_can_be_stopped(visitor):
    search = search_from([3, 1], "overshoot", max_steps=10_000, restarts=30)
    file = Exercise(RegionsSnapshot(search), "Why?", ["step"]).text().encode()
    page = visitor.open("/learn").click("Exercises").page
    page.locator('input[type="file"]').set_input_files(
        {"name": "a.json", "mimeType": "text/plain", "buffer": file}
    )
    expect(page.get_by_text("steps so far")).to_be_visible()
    visitor.button("Stop").click()
    expect(page.locator(".st-key-learn-reading")).to_contain_text("Step 0 of")
    expect(visitor.settle().click("Next step ▶").page.locator(".st-key-learn-reading")).to_contain_text(
        "Step 1 of"
    )
