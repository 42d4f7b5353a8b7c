import shutil
import zipfile

from playwright.sync_api import expect

from tests.factories import photo_file, survey_folder
from tests.held import held

MARKUP = "a&amp;b ${1+1} {{x}}"
PATIENCE_MS = 60_000


def test_import_relink_drop_export_and_remove(page, server, project, tmp_path):
    flight = survey_folder(tmp_path / "flights" / MARKUP, 3, labelled=2)
    (flight / f"{MARKUP}.jpg").write_text("no photo")
    page.goto(server.start().url)
    path, summary = page.locator("#photos-path input"), page.locator("#photos-job")

    def await_summary(text):
        expect(summary).to_contain_text(text, timeout=PATIENCE_MS)

    path.fill(str(flight.parent))
    page.locator("#photos-browser .inside").get_by_text(flight.name, exact=True).click()
    expect(path).to_have_value(str(flight), timeout=PATIENCE_MS)
    page.get_by_role("button", name="Import this folder").click()
    await_summary("Added 3 photos and 6 boxes.")
    expect(summary.locator("dt")).to_contain_text(f"{MARKUP}.jpg")
    expect(page.locator(".survey")).to_contain_text("2 of 3 photos done")
    expect(page.locator(".survey .about b")).to_have_text(MARKUP)

    moved = flight.parent / "moved"
    shutil.move(flight, moved)
    path.fill(f'"{moved}"')
    path.press("Enter")
    expect(path).to_have_value(str(moved), timeout=PATIENCE_MS)
    page.get_by_role("button", name="Relink moved photos").click()
    await_summary("Relinked 3 photos")

    dropped = photo_file(tmp_path / "dropped" / "Пролёт.jpg")
    dropped.with_suffix(".txt").write_text("0 0.5 0.5 0.25 0.25")
    dropped.with_name("classes.txt").write_text("nest")
    page.set_input_files("#photos-drop input", list(dropped.parent.iterdir()))
    await_summary("Added 1 photo and 1 box.")
    assert held(project)["Пролёт.jpg"] == ("done", None, [("nest", 120, 96, 200, 160)])

    section = page.locator("#photos-export")
    section.get_by_role("button").first.click()
    section.get_by_role("button", name="Export", exact=True).last.click()
    with page.expect_download() as download:
        section.get_by_role("button", name="Download the zip").click()
    with zipfile.ZipFile(download.value.path()) as exported:
        assert {"annotations.json", "images/Пролёт.jpg"} < set(exported.namelist())

    page.get_by_role("button", name=f"Remove {MARKUP}").click()
    page.get_by_role("button", name="Remove the survey").click()
    await_summary("its 3 photos")
    assert list(held(project)) == ["Пролёт.jpg"]
