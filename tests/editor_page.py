"""The Review tab as a reviewer's hands use it, for tests and benchmarks."""

import numpy as np

WINDOW = {"width": 1366, "height": 768}
CLICK_LINK = """href => {
    const link = Object.assign(document.createElement("a"), { href });
    document.body.append(link);
    link.click();
    link.remove();
}"""


class EditorPage:
    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(60_000)
        self.url = url
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))

    def load(self, photo_id):
        self.page.goto(f"{self.url}/?photo={photo_id}")
        return self.wait_for(photo_id)

    def open(self, photo_id):
        """By a link, without loading the page again."""
        self.page.evaluate(CLICK_LINK, f"/?photo={photo_id}")
        return self.wait_for(photo_id)

    def wait_for(self, photo_id=None):
        """Until the view is sharp and all is saved."""
        photo = f'[data-photo="{photo_id}"]' if photo_id else ""
        self.page.wait_for_function(
            "selector => document.querySelector(selector)",
            arg=f"#editor{photo}[data-view=sharp][data-save=saved]",
        )
        return self

    @property
    def photo_id(self):
        return int(self.page.get_attribute("#editor", "data-photo"))

    def state(self, photo_id=None):
        """What the server has stored, once all is saved."""
        self.wait_for()
        return self.page.request.get(f"{self.url}/api/photos/{photo_id or self.photo_id}").json()

    def corners(self, photo_id=None):
        return np.reshape(sorted(box["xyxy"] for box in self.state(photo_id)["boxes"]), (-1, 4))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self

    def find(self, selector):
        return self.page.locator(f"#editor {selector}")

    def viewport(self):
        """Its top left corner in the window, and its size."""
        area = self.find(".viewport").bounding_box()
        return np.array([[area["x"], area["y"]], [area["width"], area["height"]]], float)

    def fitted(self, size_wh):
        """A function from a point of the photo to its place in the window, while fitted."""
        corner, size = self.viewport()
        scale = min(size / size_wh)
        return lambda *point: corner + size / 2 + (point - np.divide(size_wh, 2)) * scale

    def click(self, point):
        self.page.mouse.click(*point)

    def drag(self, start, end, *, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        if release:
            self.page.mouse.up()
