import psutil
from playwright.sync_api import expect

from annotator.workflows.models import activate, add_model_file
from annotator.workflows.weather import saved_mix
from detector.weather import WeatherMix
from tests.factories import add_photos
from tests.fixtures.make import save_patterned_model


def test_preview_change_save_and_score_the_weather(project, server, page, tmp_path):
    save_patterned_model(file := tmp_path / "untrained.safetensors", "c5ls")
    activate(project, add_model_file(project, file).id)
    photos = add_photos(project, 2)
    # Workers run at the lowest priority, so on a busy machine they wait their turn.
    page.set_default_timeout(240_000)
    page.goto(f"{server.start().url}/?photo={photos[1].id}")
    page.wait_for_selector(f"#editor[data-photo='{photos[1].id}']")
    page.click("#weather-tab-button")
    tab = page.locator("#weather-tab")
    pictures = tab.locator("#weather-pictures image")
    outcomes = tab.locator("#weather-predictions figcaption")
    outcomes.first.wait_for()
    expect(outcomes).to_contain_text(["of 3 found"] * 8)
    expect(tab.locator("rect.truth")).to_have_count(8 * 3)
    expect(tab.get_by_role("link")).to_have_text(photos[1].name)

    # The predicting worker is replaced when it has gone.
    for child in psutil.Process(server.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    original, rain = (pictures.nth(index).get_attribute("href") for index in (0, 1))
    tab.get_by_role("button", name="Re-roll").click()
    page.wait_for_function(
        "old => document.querySelectorAll('#weather-pictures image')[1].href.baseVal !== old",
        arg=rain,
    )
    assert pictures.first.get_attribute("href") == original
    outcomes.first.wait_for()

    tab.get_by_label("number input for Snow").fill("")
    tab.get_by_text("Snow + fog (left out)").wait_for()
    tab.get_by_label("number input for Snow").fill("0")
    assert saved_mix(project) == WeatherMix()
    tab.get_by_role("button", name="Save for Retrain").click()
    tab.get_by_role("button", name="Saved for Retrain").wait_for()
    assert saved_mix(project) == WeatherMix(snow=0)

    tab.get_by_role("button", name="Score each condition").click()
    tab.get_by_role("table").wait_for()
    expect(tab.locator("td:first-child")).to_contain_text(
        ["Original", *WeatherMix(snow=0).conditions]
    )
    expect(page.locator(".toast-body.error")).to_have_count(0)
