"""`report.html`: one file that needs nothing else, with no script."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from annotator import ASSETS
from annotator.templates import stream
from annotator.workflows.findings.flightmap import lay_out_map
from annotator.workflows.report.contents import Contents
from annotator.workflows.report.pictures import Picture
from storage.coverage import Shot
from storage.project import now

MAP_WH = (720, 380)
SHEETS = (ASSETS / "styles" / "flight-map.css", ASSETS / "report" / "report.css")


def report_page(contents: Contents, pictures: dict[int, Picture]) -> Iterator[str]:
    outstanding = [finding for finding in contents.findings if finding.outstanding]
    taken = [shot.taken_at for shot in contents.shots if shot.taken_at]
    return stream(
        "report.html",
        **vars(contents),
        style="".join(sheet.read_text(encoding="utf-8") for sheet in SHEETS),
        made_at=now(),
        flown=sorted({min(taken).date(), max(taken).date()}) if taken else [],
        outstanding=outstanding,
        closed=[finding for finding in contents.findings if not finding.outstanding],
        tally=Counter((finding.defect, finding.severity) for finding in outstanding),
        not_reviewed=_stretches(contents.shots, lambda shot: not shot.reviewed),
        not_located=_stretches(contents.shots, lambda shot: shot.latitude is None),
        map=lay_out_map(contents.flyover.flights, contents.flyover.alerts, size_wh=MAP_WH),
        linked=False,
        pictures=pictures,
    )


def _stretches(shots: list[Shot], wanted: Callable[[Shot], bool]) -> list[list[Shot]]:
    """Wanted photos that follow one another in a flight, so that thousands fit on a page."""
    runs = groupby(shots, lambda shot: (shot.survey_id, wanted(shot)))
    return [list(run) for (_, is_wanted), run in runs if is_wanted]
