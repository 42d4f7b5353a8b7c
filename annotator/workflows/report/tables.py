"""`findings.csv` and `survey.geojson`."""

import csv
import io
import json
import re
from collections import defaultdict
from typing import Any

from annotator.wording import local_time
from annotator.workflows.report.contents import Contents
from storage.findings import SEVERITIES, Finding

DETAILS = ("finding", "state", "severity", "defect", "mast_or_km", "note", "author", "flagged_at")
COLUMNS = (*DETAILS, "drone_latitude", "drone_longitude", "survey", "photo", "box", "also_seen_in")

# Where the list separator is a semicolon, Excel starts a cell after each one and after each line.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
# Mast 12/4 would become a date, mast 007 and kilometre 12.300 other numbers.
MISREAD = re.compile(r"0\d+|\d+([-/:]\d+)+|\d+[.,]\d*0|\d+(\.\d+){2,}|\d+[eE]\d+")


def findings_csv(contents: Contents) -> str:
    """One row a finding. The byte-order mark is what tells Excel that it is UTF-8."""
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(COLUMNS)
    for finding in contents.findings:
        first, *further = finding.sightings
        located = finding.located
        row = (
            *_details(finding),
            *((located.latitude, located.longitude) if located else (None, None)),
            contents.survey_names[first.photo.survey_id],
            first.photo.name,
            " ".join(f"{corner:.0f}" for corner in first.xyxy),
            " | ".join(
                f"{contents.survey_names[s.photo.survey_id]}: {s.photo.name}" for s in further
            ),
        )
        sheet.writerow(kept_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return f"\ufeff{text.getvalue()}"


def survey_geojson(contents: Contents) -> str:
    """One point for each photo that has a position, which is the drone's."""
    shown: dict[int, dict[int, Finding]] = defaultdict(dict)
    for finding in contents.findings:
        for sighting in finding.sightings:
            shown[sighting.photo.id][finding.id] = finding
    features = []
    for shot in contents.shots:
        if shot.latitude is None:
            continue
        findings = shown.get(shot.id, {}).values()
        severities = [finding.severity for finding in findings if finding.outstanding]
        properties = {
            "photo": shot.name,
            "survey": contents.survey_names[shot.survey_id],
            "taken_at": shot.taken_at.isoformat() if shot.taken_at else None,
            "status": shot.status,
            "open_findings": len(severities),
            "worst_severity": SEVERITIES.get(max(severities, default=0)),
            "findings": [dict(zip(DETAILS, _details(each), strict=True)) for each in findings],
        }
        point = {"type": "Point", "coordinates": [shot.longitude, shot.latitude]}
        features.append({"type": "Feature", "geometry": point, "properties": properties})
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)


def _details(finding: Finding) -> tuple[Any, ...]:
    return (
        finding.id,
        finding.state,
        SEVERITIES[finding.severity],
        finding.defect,
        finding.place,
        finding.note,
        finding.author,
        f"{local_time(finding.flagged_at):%Y-%m-%d %H:%M}",
    )


def kept_as_text(cell: str) -> str:
    return f"'{cell}" if MISREAD.fullmatch(cell) else FORMULA_START.sub("'", cell)
