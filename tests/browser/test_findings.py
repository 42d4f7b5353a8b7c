import csv

from playwright.sync_api import expect

from tests.factories import add_photo

BAR = [40, 40, 160, 80]
NOTE = "<img src=x> ${1 + 1} {{value}} 绝缘子"


def open_bar(page, server, photo):
    page.goto(f"{server.url}/?photo={photo.id}&at={','.join(map(str, BAR))}")
    expect(page.get_by_role("button", name="Flag G")).to_be_enabled(timeout=60_000)


def test_from_flagging_to_the_report(project, server, page):
    first = add_photo(project, [BAR], latitude=55.75, longitude=48.74)
    second = add_photo(project, [BAR], latitude=55.751, longitude=48.741)
    add_photo(project, [BAR], status="new", name="no-gps.jpg")
    server.start()
    expect.set_options(timeout=60_000)
    keys, panel = page.keyboard, page.locator(".finding-list")

    open_bar(page, server, first)
    keys.type("g2h")
    keys.press("Tab")
    keys.type("12/4")
    page.get_by_label("Note", exact=True).fill(NOTE)
    keys.press("Enter")
    expect(panel).to_contain_text("#1 cracked · 12/4high")

    keys.press("Delete")
    expect(page.get_by_text("but finding #1 cracked · 12/4 stays")).to_be_visible()
    keys.press("Control+z")
    expect(panel).not_to_contain_text("box deleted")

    open_bar(page, server, second)
    keys.press("l")
    page.locator(".finding-grid").get_by_text("#1 cracked").click()
    expect(panel).to_contain_text("#1 cracked")

    keys.press("c")
    page.get_by_role("button", name="Boxes", exact=True).click()
    page.locator(".wall-tile").nth(2).click()
    keys.press("g")
    expect(page.get_by_role("radio", name="broken")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_text("You flagged a box: broken.")).to_be_visible()
    page.get_by_role("dialog", name="Crop wall").get_by_label("Close").click()

    page.get_by_role("tab", name="Findings").click()
    rows = page.locator("#findings-table tbody tr")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text(NOTE)
    expect(page.locator("#findings-map summary")).to_contain_text("1 photo without GPS")
    page.get_by_label("Colour by").select_option("status")
    page.get_by_label("Edit finding 2").click()
    page.get_by_role("radio", name="dismissed").check()
    keys.press("Enter")
    expect(rows).to_have_count(1)

    page.get_by_placeholder("Mast, note").fill("nowhere")
    expect(page.get_by_text("No finding passes")).to_be_visible()

    page.get_by_role("button", name="Make report").click()
    with page.expect_download() as saving:
        page.get_by_role("link", name="findings.csv").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        listed = [(row["state"], row["note"], row["also_seen_in"]) for row in csv.DictReader(file)]
    assert listed == [("open", NOTE, "Flight: 0002.jpg"), ("dismissed", "", "")]
    with page.expect_popup() as opening:
        page.get_by_role("link", name="open to read or print").click()
    expect(opening.value.locator("#finding-1 .note")).to_have_text(NOTE)
    expect(opening.value.get_by_alt_text("The insulator").first).to_have_js_property(
        "naturalWidth", 156
    )
    opening.value.close()

    expect(page.locator("#findings-map circle[data-kind=done]")).to_have_count(2)
    page.locator(f'#findings-map a[href="/?photo={first.id}"] circle').click()
    expect(page.locator(f'#editor[data-photo="{first.id}"]')).to_be_visible()
