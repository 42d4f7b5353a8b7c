"""Weather's cost beside stock Albumentations, and the Weather tab's answers in Chromium."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import Page, sync_playwright

from annotator.demo.scene import render_scene
from benchmarks.harness import median_seconds, options, print_table, scratch, seconds
from detector.weather import CONDITIONS, WeatherMix
from detector.weather.effects import albumentations
from tests.served import Server, launch_chromium, lineside

CROP_SIDE = 320
CALLS = 100
STOCK_FOG_CALLS = 3

# Acts, then gives the milliseconds until the rain is drawn anew, and until its predictions are.
TIMED = """async (act) => {
  const rain = () => document.querySelectorAll("#weather-pictures image")[1].href.baseVal;
  const predicted = () => document.querySelector("#weather-predictions figure");
  const [before, start] = [rain(), performance.now()];
  const until = async (ready) => {
    do await new Promise(requestAnimationFrame); while (!ready());
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  if (act === "Slider") {
    const slider = document.querySelector("#weather-mix input[type=range]");
    slider.value = (Number(slider.value) + 35) % 100;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    return [await until(() => rain() !== before)];
  }
  const buttons = [...document.querySelectorAll("#weather-tools button")];
  buttons.find((button) => button.innerText === act).click();
  // The old predictions go when the new pictures come.
  return [await until(() => rain() !== before), await until(predicted)];
}"""


def compare_with_stock() -> None:
    """On one thread, as each of training's workers runs it."""
    cv2.setNumThreads(1)
    crop = render_scene(0, (2000, 1500))[0][:CROP_SIDE, :CROP_SIDE].copy()
    stock = {
        "rain": albumentations.RandomRain(p=1),
        "snow": albumentations.RandomSnow(p=1),
        "fog": albumentations.RandomFog(fog_coef_range=(0.1, 0.3), p=1),
    }
    mix, rng = WeatherMix(), np.random.default_rng(0)
    rows: list[list[object]] = []
    for condition, effects in CONDITIONS.items():
        ours = _mean_ms(partial(mix.render, condition, crop, rng), CALLS)
        rows.append([condition, ours, "", ""])
        if stock.keys() >= set(effects):
            plain = albumentations.Compose([stock[effect] for effect in effects], seed=0)
            theirs = _mean_ms(
                partial(plain, image=crop), STOCK_FOG_CALLS if "fog" in effects else CALLS
            )
            rows[-1][2:] = theirs, theirs / ours
    rows.append(["The default mix", _mean_ms(partial(mix.apply, crop, rng), 5 * CALLS), "", ""])
    header = ["Condition", "Lineside (ms)", "Stock (ms)", "Ratio"]
    print_table(f"Weather on a {CROP_SIDE} px crop", header, rows)


def _mean_ms(call: Callable[[], object], calls: int) -> float:
    """Of the middle one of five batches."""
    return 1000 * median_seconds(lambda: deque((call() for _ in range(calls)), 0)) / calls


def time_tab(folder: Path, repeats: int) -> None:
    print(f"\n`lineside demo` took {seconds(partial(lineside, folder, 'demo')):.1f} s.")
    # Or the editor's predictions would be running meanwhile.
    lineside(folder, "predict")
    server = Server(folder).start()
    try:
        with sync_playwright() as playwright:
            browser = launch_chromium(playwright)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(server.url)
            page.wait_for_selector("#editor[data-view=sharp]")
            page.wait_for_timeout(2000)
            rows = [_first_visit(page)]
            rows += [_answers(page, act, repeats) for act in ("Slider", "Re-roll", "Next photo")]
    finally:
        server.kill()
    header = ["Action", "Previews, median (ms)", "Slowest (ms)", "Predictions, median (ms)"]
    print_table(f"The Weather tab on 48 MP demo photos, {repeats} times each", header, rows)


def _first_visit(page: Page) -> list[object]:
    def until(selector: str) -> float:
        ready = "selector => document.querySelector(selector)"
        return 1000 * seconds(lambda: page.wait_for_function(ready, arg=selector))

    page.click("#weather-tab-button")
    previews = until("#weather-pictures image")
    return ["First visit (once)", previews, "", previews + until("#weather-predictions figure")]


def _answers(page: Page, act: str, repeats: int) -> list[object]:
    runs = []
    for _ in range(repeats):
        page.wait_for_timeout(500)
        runs.append(page.evaluate(TIMED, act))
    previews, *predictions = np.array(runs, float).T
    return [act, np.median(previews), previews.max(), np.median(predictions) if predictions else ""]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--repeats", type=int, default=8)
    repeats = parser.parse_args().repeats
    compare_with_stock()
    with scratch() as folder:
        time_tab(folder, repeats)


if __name__ == "__main__":
    main()
