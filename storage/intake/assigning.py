"""Hand each sheet to its photo, and settle the photo's labels and split."""

import os
from functools import cache
from pathlib import Path

from storage.formats.recognise import LISTED, PROSE
from storage.formats.sheet import Sheet, split_named
from storage.intake.arrivals import Arrival, Arrivals
from storage.intake.choosing import choose
from storage.intake.fitting import fit
from storage.intake.pairing import PhotoIndex
from storage.intake.searching import Finder
from storage.intake.summary import Summary
from storage.photos.records import Photo


def assign_sheets(
    sheets: list[Sheet], found: Finder, arrivals: Arrivals, known: list[Photo], summary: Summary
) -> None:
    found_index = PhotoIndex(found.photos, nearby=True)
    # A copy has lost its folders, so it stands under its id and its own name.
    recorded = {
        f"{photo.id}{os.sep}{photo.name}" if photo.copied else photo.path: photo
        for photo in (known if found.late_labels else ())
    }
    known_index = PhotoIndex(recorded, nearby=False)
    for sheet in sheets:
        files = found_index.find(sheet)
        meant = [arrivals.by_file.get(file) for file in files]
        if not files and sheet.file in found.late_labels:
            files = known_index.find(sheet)
            meant = [arrivals.recall(recorded[file]) for file in files]
        if meant and all(each is meant[0] for each in meant):
            # A photo that could not be read has its own message.
            if meant[0]:
                _give(sheet, meant[0], summary)
        else:
            _report_unpaired(sheet, files, meant, summary)
    for arrival in arrivals.by_fingerprint.values():
        arrival.sheets = choose(arrival.sheets, summary)
        for sheet in arrival.sheets:
            arrival.doubtful |= sheet.doubtful


def _give(sheet: Sheet, arrival: Arrival, summary: Summary) -> None:
    arrival.split = arrival.split or sheet.split
    if sheet.format == LISTED:
        arrival.doubtful |= sheet.doubtful
        return
    width, height, capture = arrival.header
    fit(sheet, width, height, capture.orientation)
    for remark in sheet.remarks:
        summary.problem(sheet.file, _about(sheet) + remark)
    if sheet.unreadable or (sheet.doubtful and not sheet.labels):
        arrival.doubtful = True
    elif sheet.scored:
        arrival.scored_sheets.append(sheet)
    else:
        arrival.sheets.append(sheet)


def _report_unpaired(
    sheet: Sheet, files: list[str], meant: list[Arrival | None], summary: Summary
) -> None:
    if sheet.format == LISTED:
        return
    if sheet.format == PROSE and not files:
        summary.count("Files passed over as neither photos nor labels")
    elif sheet.unreadable:
        summary.problem(sheet.file, _about(sheet) + sheet.remarks[0])
    elif files:
        names = " or ".join(map(summary.shown, files[:3]))
        summary.problem(
            sheet.file, f"{_about(sheet)}It could mean {names}; put it beside the right photo."
        )
    else:
        summary.problem(sheet.file, f"{_about(sheet)}No photo was found for these labels.")
    for arrival in filter(None, meant):
        arrival.doubtful = True


def _about(sheet: Sheet) -> str:
    return f"{sheet.references[0]}: " if sheet.references and not sheet.alone else ""


def assign_splits(
    arrivals: list[Arrival], roots: set[str], declared: dict[str, str | None]
) -> None:
    """Where no label file has said, go by `declared` folders, then by the names of folders."""

    @cache
    def split_of(folder: str, labelled: bool) -> str | None:
        parent, _, name = folder.rpartition(os.sep)
        if declared.get(folder):
            return declared[folder]
        if folder in roots:
            # A data set's test folder is a split; a folder of photos to try things on is not.
            return (split_named(name) or _split_above(Path(folder))) if labelled else None
        return split_named(name) or split_of(parent, labelled) if parent else None

    inside = tuple(root + os.sep for root in roots)
    for arrival in arrivals:
        if not arrival.split and arrival.file.startswith(inside):
            arrival.split = split_of(arrival.file.rpartition(os.sep)[0], bool(arrival.sheets))
        for sheet in arrival.sheets:
            if not (arrival.split or sheet.alone):
                arrival.split = split_named(sheet.file.rpartition(os.sep)[2].rpartition(".")[0])


def _split_above(folder: Path) -> str | None:
    """For one who names test/images and test/labels rather than test."""
    return split_named(folder.parent.name) if folder.name.lower().endswith("images") else None
