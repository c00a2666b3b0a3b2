"""Redraws the README's moving picture, docs/images/slider.gif: python -m docs.animation

It starts the app, drags the slider of the weight `stop` in Chromium, and joins a screenshot of each step.
"""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

from tests.browser import Visitor, chromium, serving

GIF = Path(__file__).parent / "images" / "slider.gif"
WIDTH, HEIGHT = 1200, 660
# The word "her" in the sample "chain", which is the document that the app opens with.
MENTION = 7
PIXELS_A_STEP = 2
STEP_MS, PAUSE_MS = 130, 1400
POINTER = [(0, 0), (0, 24), (6, 18), (10, 28), (14, 26), (10, 17), (18, 17)]


def screenshot(visitor: Visitor, x: int, y: int) -> Image.Image:
    """The page without its toolbars. A screenshot has no mouse pointer, so one is drawn at (x, y)."""
    image = Image.open(BytesIO(visitor.page.screenshot())).convert("RGB")
    ImageDraw.Draw(image).polygon([(x + dx, y + dy) for dx, dy in POINTER], fill="black", outline="white")
    top = visitor.page.locator(".st-key-explore-text").bounding_box()["y"]
    return image.crop((0, round(top) - 6, WIDTH, HEIGHT))


def drag_stop(visitor: Visitor) -> list[Image.Image]:
    """A frame for each step of dragging the slider to the right, until Ada Quill's cluster falls apart."""
    slider = visitor.page.get_by_role("slider", name="stop", exact=True)
    box = slider.bounding_box()
    share = slider.evaluate("slider => (slider.value - slider.min) / (slider.max - slider.min)")
    start, y = round(box["x"] + share * box["width"]), round(box["y"] + box["height"] / 2)
    frames = [screenshot(visitor, start, y)]
    visitor.page.mouse.move(start, y)
    visitor.page.mouse.down()
    for x in range(start, round(box["x"] + box["width"]), PIXELS_A_STEP):
        visitor.page.mouse.move(x, y)
        if not visitor.settle().page.get_by_text("Ada Quill: 4 mentions").count():
            break
        frames.append(screenshot(visitor, x, y))
    return frames


def with_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """With a palette for each frame the colours would flicker, and the file would be larger."""
    height = frames[0].height
    strip = Image.new("RGB", (WIDTH, height * len(frames)))
    for place, frame in enumerate(frames):
        strip.paste(frame, (0, place * height))
    strip = strip.quantize(255)
    return [strip.crop((0, top, WIDTH, top + height)) for top in range(0, strip.height, height)]


def main() -> None:
    with chromium() as browser, serving() as (url, _):
        visitor = Visitor(browser, url, width=WIDTH, height=HEIGHT).open().select(MENTION)
        first, *between, last = with_one_palette(drag_stop(visitor))
    there_and_back = [*between, last, *reversed(between)]
    one_way_ms = [PAUSE_MS] + [STEP_MS] * len(between)
    first.save(GIF, save_all=True, append_images=there_and_back, duration=one_way_ms * 2, loop=0)


if __name__ == "__main__":
    main()
