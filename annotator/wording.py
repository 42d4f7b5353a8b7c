"""Small pieces of the sentences that users read."""

from datetime import UTC, datetime

MOST_PROBLEMS = 20


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def local_time(utc: datetime) -> datetime:
    return utc.replace(tzinfo=UTC).astimezone()


def first_few(problems: list[str]) -> list[str]:
    more = len(problems) - MOST_PROBLEMS
    return problems[:MOST_PROBLEMS] + [f"And {more:,} more; --json lists them all."] * (more > 0)
