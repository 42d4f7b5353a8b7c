"""Drawing boxes and deciding on predictions."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.editor_checks import A, B, C, assert_boxes, window
from tests.factories import add_photo
from tests.review_window import new_model


def screen_pixels(editor):
    corner, size = editor.viewport()
    clip = dict(zip(("x", "y", "width", "height"), (*corner, *size), strict=True))
    return np.asarray(Image.open(io.BytesIO(editor.page.screenshot(clip=clip))).convert("RGB"))


def bar_on_screen(editor):
    """The two corners of the photo's bright bar in the window, found in a screenshot."""
    pixels = screen_pixels(editor)
    rows, columns = np.nonzero(pixels[..., 0] > 170)
    corner, size = editor.viewport()
    ends = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]])
    return corner + ends * size[0] / pixels.shape[1]


@pytest.mark.parametrize(
    ("pixel_ratio", "size", "orientations"),
    [(1, (1920, 1080), (1, 2, 7)), (1.5, (1366, 768), (3, 5, 8)), (2, (1100, 640), (4, 6))],
)
def test_a_box_is_stored_where_it_was_drawn(
    browser, server, project, pixel_ratio, size, orientations
):
    bar = [1480, 380, 1640, 470]
    viewport = {"width": size[0], "height": size[1]}
    with window(browser, server, viewport=viewport, device_scale_factor=pixel_ratio) as editor:
        editor.load(1)
        for orientation in orientations:
            photo = add_photo(
                project, [bar], size_wh=(2203, 1501), orientation=orientation, labelled=False
            )
            editor.open(photo.id)
            for wheel_turns in (0, 2, 2):
                for _ in range(wheel_turns):
                    editor.page.mouse.wheel(0, -200 * pixel_ratio)
                editor.page.evaluate("new Promise(requestAnimationFrame)")
                start, end = bar_on_screen(editor.wait_for())
                editor.press("r").drag(end, start)
                scale = (end - start)[0] / (bar[2] - bar[0])
                assert_boxes(editor, bar, within=0.5 + 2 / scale)
                editor.press("Delete").page.mouse.move(*(start + end) / 2)
            assert scale > 1.5


def test_it_fills_the_window_without_scrolling(editor):
    page = editor.page.evaluate(
        "[document.documentElement].map(e => [e.scrollWidth, e.scrollHeight])"
    )
    assert page == [[1366, 768]]
    assert editor.page.locator("#editor").bounding_box()["height"] > 700


def test_drawing_moving_resizing_and_nudging(editor, show):
    at = show()
    editor.press("w").drag(at(100, 100), at(200, 160))
    editor.drag(at(150, 130), at(250, 230))
    editor.drag(at(300, 260), at(340, 300))
    editor.press("ArrowRight", "Shift+ArrowDown", "Control+ArrowLeft")
    assert_boxes(editor, [201, 210, 340, 310])
    editor.drag(at(250, 250), at(0, 0))
    assert_boxes(editor, [0, 0, 139, 100])
    editor.press("n").click(at(600, 500))
    editor.click(at(700, 550))
    editor.press("2")
    state = editor.state()
    assert state["status"] == "started"
    assert sorted((round(box["xyxy"][0]), box["class_id"]) for box in state["boxes"]) == [
        (0, 1),
        (600, 2),
    ]
    editor.press("Escape", "1")


def test_a_six_pixel_box_can_be_moved_and_resized(editor, show):
    at = show([[300, 300, 306, 306]])
    editor.drag(at(303, 303), at(403, 303))
    assert_boxes(editor, [400, 300, 406, 306])
    handle = at(403, 303) + 14
    editor.drag(handle, handle + at(20, 10) - at(0, 0))
    assert_boxes(editor, [400, 300, 426, 316])


def test_overlapping_boxes_are_picked_in_turn_and_several_at_once(editor, show):
    outer, inner = [100, 100, 300, 300], [150, 150, 250, 250]
    at = show([outer, inner, B, C])
    editor.click(at(200, 200))
    editor.click(at(200, 200))
    editor.press("Backspace")
    assert_boxes(editor, inner, B, C)
    editor.page.keyboard.down("Shift")
    editor.drag(at(380, 20), at(750, 420))
    editor.page.keyboard.up("Shift")
    editor.drag(at(450, 340), at(450, 440))
    assert_boxes(editor, inner, [400, 400, 520, 480], [600, 180, 700, 250])
    assert len(editor.press("Control+d").corners()) == 5
    assert_boxes(editor.press("Control+a", "Delete"))


def test_proposals_are_decided_with_one_key_each(editor, show):
    show(predictions=[(A, 0.9), (B, 0.8), (C, 0.7), ([10, 500, 90, 560], 0.2)])
    expect(editor.find(".counts")).to_have_text("3 proposals")
    state = editor.press("Tab", "y", "x", "y").state()
    assert_boxes(editor, A, C)
    assert [rejection["xyxy"] for rejection in state["rejections"]] == [B]
    editor.page.get_by_label("1 rejected").check()
    editor.page.get_by_role("button", name="Take the rejection back").click()
    assert_boxes(editor.press("Shift+Y"), A, B, C)
    editor.page.get_by_label("Confidence").fill("0.1")
    expect(editor.find(".counts")).to_have_text("1 proposal")


def test_one_key_accepts_all_and_finishes_but_replaces_no_box(editor, show):
    show([B], [(A, 0.9), ([460, 300, 580, 380], 0.9)])
    assert editor.press("Shift+Enter").state()["status"] == "done"
    assert_boxes(editor, A, B)
    assert_boxes(editor.press("Control+z"), B)


def test_verdicts_follow_the_slider_and_a_loose_prediction_replaces_its_box(editor, show):
    loose = [460, 300, 580, 380]
    at = show([A, B], [(A, 0.6), (loose, 0.9), (C, 0.8)], status="approved")
    chips = editor.find(".counts .ls-chip")
    expect(chips).to_have_text(["1 match", "1 loose", "1 false alarm"])
    editor.page.get_by_label("Confidence").fill("0.85")
    expect(chips).to_have_text(["1 loose", "1 miss"])
    editor.click(at(420, 340))
    assert_boxes(editor.press("e"), A, loose)
    assert editor.state()["status"] == "done"


def test_adjusting_a_proposal_accepts_it_in_one_undoable_step(editor, show):
    at = show(predictions=[(B, 0.9)])
    editor.drag(at(450, 340), at(455, 340))
    assert_boxes(editor.press("f"))
    editor.click(at(450, 340))
    editor.drag(at(520, 380), at(540, 400))
    assert_boxes(editor, [400, 300, 540, 400])
    assert_boxes(editor.press("Control+z"))


def test_boxes_are_blue_predictions_red_and_h_hides_both(editor, show):
    show([A], [(B, 0.9)])
    editor.page.mouse.move(0, 0)

    def blue_and_red():
        red, green, blue = screen_pixels(editor).astype(int).transpose(2, 0, 1)
        return [((blue > 200) & (red < 80)).sum() > 200, ((red > 200) & (green < 90)).sum() > 200]

    assert blue_and_red() == [True, True]
    editor.page.keyboard.down("h")
    assert blue_and_red() == [False, False]
    editor.page.keyboard.up("h")
    assert blue_and_red() == [True, True]


def test_brightness_changes_the_view_only(editor, show):
    show()
    dusk = np.median(screen_pixels(editor))
    editor.press("i").page.get_by_label("Brightness", exact=True).fill("1")
    assert np.median(screen_pixels(editor)) > 1.5 * dusk
    assert editor.state()["status"] == "new"
    editor.page.get_by_role("button", name="Reset").click()
    assert np.median(screen_pixels(editor.press("i"))) == dusk


def test_predictions_and_a_new_model_arrive_by_themselves(editor, show, project):
    show()
    expect(editor.find(".counts")).to_have_text("Predicting…")
    new_model(project, {editor.photo_id: [(*A, 1, 0.9), (*B, 1, 0.4)]}, threshold=0.3)
    expect(editor.find(".counts")).to_have_text("2 proposals")
    expect(editor.page.get_by_label("Confidence")).to_have_value("0.3")
