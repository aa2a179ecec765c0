"""A scoreboard in each format. All of them show the same tables and sentences."""

import re
from collections.abc import Callable, Iterator
from html import escape

from goldentool.core import markdown
from goldentool.core.plain import Paint, count, one_line, table
from goldentool.core.spending import dollars, duration
from goldentool.reports.paired import fewest_to_tell
from goldentool.reports.scoreboard import Contrast, DrawTally, Score, Scoreboard

_MOST_ROWS = 40
_FIGURE = re.compile(r"[\d.]+( s)?")  # Escaped as the start of a list, it could not be read as plain text.
_Rows = list[list[str]]
_Quote = Callable[[str], str]


def _percent(rate: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(rate, 0.01), 0.99) if 0 < rate < 1 else rate:.0%}"


def _known(figure: float | None, words: Callable[[float], str]) -> str:
    return "unknown" if figure is None else words(figure)


def _amount(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 100 else f"{round(mean, 1):g}"


_COLUMNS: dict[str, Callable[[Score], str]] = {
    "": lambda score: score.name,
    "passed": lambda score: f"{score.passed}/{score.runs}",
    "rate (95%)": lambda score: "{} ({} to {})".format(*map(_percent, (score.pass_rate, *score.interval))),
    "broke a check": lambda score: str(score.broke_a_check),
    "errors": lambda score: str(score.errors),
    "median": lambda score: _known(score.latency_median, duration),
    "p95": lambda score: _known(score.latency_p95, duration),
    "tokens in": lambda score: _known(score.input_tokens, _amount),
    "out": lambda score: _known(score.output_tokens, _amount),
    "cost a run": lambda score: _known(score.cost, dollars),
}


def _score_rows(board: Scoreboard) -> _Rows:
    columns = [[title, *map(cell, board.variants)] for title, cell in _COLUMNS.items()]
    shown = [c for c in columns if c[0] not in ("broke a check", "errors") or set(c[1:]) != {"0"}]
    return list(map(list, zip(*shown, strict=True)))


def _contrast_lines(contrast: Contrast, pairs: int, quoted: _Quote) -> tuple[str, str]:
    low, high, points = (round(100 * rate) for rate in (*contrast.interval, contrast.difference))
    p = "p < 0.001" if contrast.p < 0.001 else f"p = {contrast.p:.3f}"
    few = f"{contrast.wins + contrast.losses}, and it takes {fewest_to_tell(pairs)}"
    conclusion = {
        "better": f"better, by more than chance ({p})",
        "worse": f"worse, by more than chance ({p})",
        "too_few": f"cannot tell, as too few fixtures differ ({few})",
        "errors": "cannot tell, as runs ended in errors",
        "chance": f"cannot tell from chance ({p})",
    }[contrast.conclusion]
    return (
        f"{quoted(contrast.variant)} against {quoted(contrast.against)}: {conclusion}.",
        f"{points:+} points (95%: {low:+} to {high:+}); "
        f"ahead on {count(contrast.wins, 'fixture')}, behind on {contrast.losses}.",
    )


def _sentences(board: Scoreboard, between: str = " ", quoted: _Quote = one_line) -> list[str]:
    pairs = len(board.contrasts)
    return [between.join(_contrast_lines(contrast, pairs, quoted)) for contrast in board.contrasts]


def _tally_text(tally: DrawTally) -> str:
    if tally.runs == 1:
        return "error" if tally.errors else "pass" if tally.passed else "fail"
    return f"{tally.passed}/{tally.runs}" + (f", {count(tally.errors, 'error')}" if tally.errors else "")


def _differing_rows(board: Scoreboard, most: int | None = _MOST_ROWS) -> _Rows:
    rows = [["fixture", *(score.name for score in board.variants), "why the worst did not pass"]]
    for row in board.differing[:most]:
        worst = min(row.tallies, key=lambda tally: (tally.passed / tally.runs, -tally.errors))
        rows.append([row.fixture, *map(_tally_text, row.tallies), worst.why or ""])
    return rows


def _differing_title(board: Scoreboard, most: int | None = _MOST_ROWS) -> str:
    if not board.contrasts:
        return "No other variant has a finished fixture."
    if not board.differing:
        return f"No verdict differs, in {count(board.fixtures, 'fixture')}."
    cut = f"; these are the widest {most}, and JSON has all" if most and len(board.differing) > most else ""
    return f"They differ on {len(board.differing)} of {count(board.fixtures, 'fixture')}{cut}:"


def scores_text(board: Scoreboard, paint: Paint, with_fixtures: bool = True) -> str:
    def headed(rows: _Rows) -> str:
        head, _, body = table(rows).partition("\n")
        return f"{paint(head, 'dim')}\n{body}"

    notes = (f"{paint('note', 'yellow')}  {one_line(note)}" for note in board.notes)
    blocks = [headed(_score_rows(board)), "\n".join(_sentences(board, "\n  "))]
    if with_fixtures:
        blocks.append(_differing_title(board) + f"\n{headed(_differing_rows(board))}" * bool(board.differing))
    return "\n\n".join(filter(None, [*blocks, "\n".join(notes)]))


def scores_markdown(board: Scoreboard, with_fixtures: bool = True) -> Iterator[str]:
    def tabled(rows: _Rows) -> str:
        head, *body = [
            [cell if _FIGURE.fullmatch(cell) else markdown.text(cell) for cell in row] for row in rows
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))

    yield tabled(_score_rows(board))
    lines = [*_sentences(board, quoted=markdown.text), *map(markdown.text, board.notes)]
    yield "\n".join(f"- {line}" for line in lines)
    if with_fixtures:
        yield _differing_title(board)
        yield from [tabled(_differing_rows(board))] if board.differing else ()


def scores_html(board: Scoreboard, with_fixtures: bool = True) -> str:
    def tagged(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(one_line(text))}</{tag}>" for text in texts)

    def tabled(rows: _Rows) -> str:
        lines = (tagged("td" if index else "th", row) for index, row in enumerate(rows))
        return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"

    parts = [tabled(_score_rows(board)), f"<ul>{tagged('li', [*_sentences(board), *board.notes])}</ul>"]
    if with_fixtures:
        parts.append(tagged("h2", [_differing_title(board, None)]))
        parts += [tabled(_differing_rows(board, None))] if board.differing else []
    return "\n".join(['<section class="card scores" aria-label="Side by side">', *parts, "</section>"])
