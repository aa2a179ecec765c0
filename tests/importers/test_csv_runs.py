import pytest

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.store.table import read_table

HEADER = "id,input.ticket,output.next_action,failure\n"
BODY = 'a,"Two\tlines, ""quoted""; é",refund,\nb,,,EMPTY\n'
CLEAN = [
    ("a", {"ticket": 'Two\tlines, "quoted"; é'}, Outcome({"next_action": "refund"})),
    ("b", {"ticket": ""}, Outcome(failure="EMPTY")),
]


def delimited(delimiter):
    return (HEADER + BODY).replace(",", delimiter).replace(f"lines{delimiter}", "lines,")


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY,
        "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
        delimited(";"),
        "sep=;\n" + delimited(";"),
        delimited("\t"),
        delimited(", "),
        "Tickets; March,,,\nOutput\n\n" + HEADER + ",,,\n" + BODY + "\n\n",
        HEADER.upper() + BODY,
        " Id , Input.Ticket ,Output.Next_action,Failure \n" + BODY,
        (HEADER + BODY).replace("\n", ",,\n"),
        HEADER + BODY + HEADER,
        HEADER.replace("\n", ",# notes\n") + BODY.replace("\n", ",x\n"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    assert [(t.id, t.input, t.outcome) for t in read(content, "a.csv")] == CLEAN


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("output", "0123", "0123"),
        ("output", "1.10", "1.10"),
        ("output", "4471", "4471"),
        ("output", "true", "true"),
        ("output", "[URGENT] help", "[URGENT] help"),
        ("output", '["Hamlet"] is late', None),
        ("output", "{{name}}", "{{name}}"),
        ("output", '{"a": [1]}', {"a": [1]}),
        ("output", '{"a": 1', None),
        ("output", "{'a': 1}", None),
        ("output:text", '{"a": 1}', '{"a": 1}'),
        ("output:number", "1.10", 1.1),
        ("output:number", "0123", None),
        ("output:number", "1,5", None),
        ("output:boolean", "TRUE", True),
        ("output:boolean", "ja", None),
        ("output:json", "null", None),
        ("Output.order.itemId", " x\ny", {"order": {"itemId": " x\ny"}}),
    ],
)
def test_a_cell_is_text_unless_it_is_a_structure_or_its_column_has_a_type(read, heading, cell, value):
    content = '{}\n"{}"\n'.format(heading, cell.replace('"', '""'))
    if value is None and cell != "null":
        with pytest.raises(BadFile, match=f"csv:2: {heading}: .* is not"):
            read(content, "a.csv")
    else:
        assert read(content, "a.csv")[0].outcome == Outcome(value)


def test_tools_and_tags(read):
    [one, two] = read('output,tools,tags\nx,"[{""name"": ""find""}]","a, b"\ny,,\n', "a.csv")
    assert (one.outcome.tools, one.tags, two.outcome.tools) == ([ToolCall("find")], ("a", "b"), None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,output,notes\na,b,c\n", ":1: unknown column 'notes'"),
        ("question,answer\na,b\n", ":1: unknown column 'question'"),
        ("input,Input.a\na,b\n", ":1: .* fill the same field"),
        ("output:date\na\n", ":1: .* unknown type"),
        ('id,output\na,"x\ny"\nb,c,d\n', ":4: cell 3 is under no column name"),
        ('id,output\na,"x\nb,y\n', ":2: not CSV"),
        ("id,input,output\na,b,1\nTotal,,1\n", ":3: .* row of totals"),
        ("output,failure\na,X\n", ":2: .* not both"),
        ("id,input,output\na,b,c\nTotal: 1,,\n", ":3: the row has no input"),
        ("id,input,output\na,b\n", ":2: this row ends before the column 'output'"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(read, content, message):
    with pytest.raises(BadFile, match=message):
        read(content, "a.csv")


@pytest.mark.parametrize(
    "content",
    [
        'Sku,price,note\n007,"1,5",x\n8,"2,0",\n',
        "\ufeff Sku ;price;note\r\n\r\n007;1,5;x\r\n8;2,0;\r\n",
        "Prices\nSku\tprice\tnote\n007\t1,5\tx\n8\t2,0\t\n",
        "Prices, March;;\nExported;today;\n;;\nSku;price;note\n007;1,5;x\n8;2,0;y\n".replace(";y", ";"),
    ],
)
def test_a_table_may_have_any_column_names(content):
    rows = [{"Sku": "007", "price": "1,5", "note": "x"}, {"Sku": "8", "price": "2,0", "note": ""}]
    assert read_table(content.encode(), "t.csv") == rows


def test_a_table_of_one_column():
    assert read_table(b"word\na;b\nc\n", "t.csv") == [{"word": "a;b"}, {"word": "c"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,a\n1,2\n", "two columns"),
        (b"a,b\n1,2,3\n4,5,6\n", ":2: cell 3"),
        (b"a\n\xe9", ":2: not UTF-8"),
    ],
)
def test_a_bad_table_is_refused(content, message):
    with pytest.raises(BadFile, match=message):
        read_table(content, "t.csv")
