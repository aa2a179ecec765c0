"""What an import from promptfoo left out."""

from itertools import groupby

from goldentool.authoring.promptfoo.conversion import WEAKER
from goldentool.authoring.promptfoo.importing import Converted
from goldentool.core.plain import count, one_line
from goldentool.core.ruleset import Judge


def omissions_text(converted: Converted) -> str:
    """Never shortened: it is the only account of what the fixtures lack."""
    lines = ["Not converted:"] if converted.omissions else []
    for place, omissions in groupby(converted.omissions, lambda omission: omission.place):
        lines.append(f"  {one_line(place)}")
        lines += [f"    {one_line(what)}: {one_line(why)}" for _, what, why in omissions]
    return "\n".join(lines)


def tally_text(converted: Converted) -> str:
    fixtures = converted.fixtures.values()
    tests = f"{converted.imported} of {count(converted.tests, 'test')}"
    text = f"Imported {tests}, as {count(len(fixtures), 'fixture')}."
    weaker = sum(WEAKER in fixture.get("tags", ()) for fixture in fixtures)
    text += f" The tag {WEAKER} marks {weaker} that lost an assertion." if weaker else ""
    for path, grader in converted.graders.items():
        text += f"\nGraded by {one_line(grader.model)}, as set in {path}"
        text += (
            ". The prompt is goldentool's, so a close case may go the other way."
            if isinstance(grader, Judge)
            else "."
        )
    return text + (
        "\nA run replays their verdicts, so first: goldentool record -m WHY" if converted.graders else ""
    )
