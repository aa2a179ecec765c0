import pytest

from goldentool.reports.lines import line_for
from tests.reports.formats.reports import change, violation

FIXTURE = """\
input: hello
expect:
  output:
    summary: Duplicate charge
    lines:
      - unit price: 3
        it's "odd": 4
  tools:
    - name: find
      args:
        order: 1
    - name: find
      args:
        order: 2
checks:
  - contains: charge
  - name: names the order
    contains: '4471'
known_failure: {reason: waits, until: 2030-01-01}
"""


@pytest.mark.parametrize(
    ("finding", "line"),
    [
        (change(1, 2), 4),
        (change(1, 2, path="$.lines[0]['unit price']"), 6),
        (change(1, 2, path="""$.lines[0]['it\\'s "odd"']"""), 7),
        (change(1, 2, path="$.unexpected"), 3),
        (change(2, 9, place="tools", path="$[0].args.order", tool="find"), 14),
        (change({"name": "find"}, None, place="tools", path="$[1]", tool="find"), 12),
        (change(None, {"name": "pay"}, place="tools", path="$[0]", tool="pay"), 8),
        (violation(), 17),
        (violation(requirement='contains "charge"'), 16),
        (violation(requirement="a check of the ruleset", path="$.lines[*].total"), 5),
        (violation(requirement="still fails", place="fixture", path="$.known_failure"), 19),
    ],
)
def test_a_finding_points_to_its_line(finding, line):
    assert line_for(FIXTURE, finding) == line


def test_a_file_that_has_since_been_broken_has_no_line():
    assert line_for("input: [", change(1, 2)) is None
