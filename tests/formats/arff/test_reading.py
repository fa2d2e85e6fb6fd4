import csv
import datetime
import gzip
import io
import json
import random
from pathlib import Path

import pytest

import wekabridge as wb
from wekabridge.formats.decoding import read_text
from wekabridge.storage.tables import decoded_column, stored_cell_count
from wekabridge.verify.read_back import by_weka

CASES = Path(__file__).with_name("cases")
with (CASES / "expected.tsv").open(encoding="utf-8") as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
# Where the specification departs from Weka's table.
OWN_ROWS = {
    "23": [["C:\\data\\x", 1.0]], "25": [["caf\\u00e9", 1.0]], "39": [["x", 1.0]], "42": [["x", 1.0]],
    "43": [["café", 1.0], ["thé", 1.0]], "48": [["hello", 1.0], [None, 2.0]], "49": [[1.0, 2.0, "x"]],
    "61": [[None, "x"], [float("inf"), "x"]],
}  # fmt: skip
HEADER = "@relation r\n@attribute a {x,y}\n@attribute n numeric\n@attribute s string\n@data\n"


def read(text):
    return wb.read_arff(io.StringIO(text))


def plain(cell):
    return cell.replace(tzinfo=datetime.UTC).timestamp() * 1000 if isinstance(cell, datetime.datetime) else cell


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_specified_case(case):
    path, number = CASES / case["file"], case["file"][:2]
    if case["wekabridge"].startswith("Refuse"):
        with pytest.raises(wb.InputError, match=rf"{case['file']}, line \d+: ") as refusal:
            wb.read_arff(path)
        assert "silently drop" in str(refusal.value) or "silently drop" not in case["wekabridge"]
        return
    data = wb.read_arff(path)
    rows = [list(map(plain, row)) for row in data.to_lists()]
    if number in OWN_ROWS:
        assert rows == OWN_ROWS[number]
        return
    expected = json.loads(case["weka"].removeprefix("reads: "))
    assert [
        [each.name, list(each.labels) if each.kind == "nominal" else each.kind] for each in data.attributes
    ] == expected["attributes"]
    assert rows == expected["rows"]
    assert (None if data.weights is None else data.weights.tolist()) == expected.get("row_weights")
    assert [each.weight for each in data.attributes] == expected.get("attribute_weights", [1] * len(data.attributes))


def test_all_cases_are_present():
    assert len(EXPECTED) == len(list(CASES.glob("*.arff"))) == 83


def test_real_files_give_wekas_table_cell_by_cell(real_data):
    paths = sorted([*(real_data / "arff").iterdir(), *(real_data / "weka").iterdir()])
    valid = [path for path in paths if path.name not in ("scipy_test3.arff", "student_database_BROKEN.arff")]
    for path in valid:
        text = "\n".join(line for line in read_text(path).split("\n") if not line.startswith(("@input", "@output")))
        result = by_weka(text, wb.read_arff(path))
        if path.name == "weka_InstancesTest.arff":  # Weka invents a string that a sparse row omits
            assert result.detail.endswith("row 21 of 'StringAtt1' is 'humpty', not 'None'")
        else:
            assert result.agrees, (path.name, result.detail)
    assert len(valid) > 40


def test_a_sparse_row_stores_only_its_cells():
    data = read("@relation r\n" + "".join(f"@attribute a{at} numeric\n" for at in range(1000)) + "@data\n{7 2}\n")
    assert (stored_cell_count(data), decoded_column(data, 7)) == (1, [2.0])


def test_an_unknown_type_names_the_line_the_attribute_and_the_types():
    with pytest.raises(wb.InputError, match=r"line 2: attribute 'mood'.*numeric, real, integer, string, date"):
        read("@relation r\n@attribute mood unknown\n@data\n")


def test_numbers_are_parsed_exactly():
    rng = random.Random(0)
    spelled = [
        f"{rng.uniform(-1, 1) * 10 ** rng.randint(-5, 18):.{rng.randint(0, 19)}{rng.choice('fe')}}" for _ in range(5000)
    ]
    spelled += ["9007199254740993", "0.1", "-0", "1e400", "4.9e-324", "000000000000000000001"]
    assert decoded_column(read("@relation r\n@attribute n real\n@data\n" + "\n".join(spelled)), 0) == list(
        map(float, spelled)
    )


def test_a_file_of_many_blocks_keeps_rows_weights_and_line_numbers():
    rows = [f"{'xy'[at % 2]},{at},'text {at}'" + ",{2}" * (at == 90_000) for at in range(100_000)]
    rows[95_000] = "{1 5}"
    data = read(HEADER + "\n".join(rows))
    assert data.to_lists()[94_999:95_002] == [
        ["y", 94_999, "text 94999"],
        ["x", 5, None],
        ["y", 95_001, "text 95001"],
    ]
    assert (data.to_lists()[1], data.weights.nonzero()[0].size, data.weights.argmax()) == (
        ["y", 1, "text 1"],
        100_000,
        90_000,
    )
    rows[70_000] = "z,1,s"
    with pytest.raises(wb.InputError, match="line 70006: 'z'"):
        read(HEADER + "\r\n".join(rows))


def test_bags_and_dates_across_blocks():
    header = "@relation r\n@attribute b relational\n@attribute d date yyyy-MM-dd\n@end b\n@data\n"
    data = read(header + "".join(f"'{1000 + at % 999}-01-02\\n2000-03-04'\n" for at in range(40_000)))
    assert decoded_column(data, 0)[39_000] == [[datetime.datetime(1039, 1, 2)], [datetime.datetime(2000, 3, 4)]]


@pytest.mark.parametrize(
    ("pattern", "value"),
    [
        ("dd/MM/yy hh:mm a", "01/02/24 12:30 AM"),
        ("EEE, d MMM yyyy HH:mm:ss Z", "Fri, 1 Mar 2024 23:00:00 -0130"),
        ("yyyyMMddHHmmssSSS", "20240301010203004"),
        ("yyyy-DDD kk", "2024-366 24"),
        ("MMMM d, yyyy z", "march 5, 2024 PST"),
        ("yyyy-MM-dd'T'HH:mmXXX", "2024-03-01T10:00+05:30"),
        ("h 'o''clock'", "5 o'clock"),
    ],
)
def test_date_patterns_give_wekas_moments_and_survive_writing(pattern, value):
    text = f'@relation r\n@attribute d date "{pattern}"\n@data\n"{value}"\n'
    assert by_weka(text, read(text)).agrees
    written = io.StringIO()
    wb.write_arff(read(text), written)
    assert by_weka(written.getvalue(), read(text)).agrees


@pytest.mark.parametrize(
    "rows",
    [
        "{99999999999999999999 1}",
        "{0 x",
        "x,1,s,{",
        "x,1,s,{w}",
        "x,}",
        "{0}",
        "x,1e,s",
        "x,0x,s",
        "{-1 x}",
        "x,1,s {1} {2}",
    ],
)
def test_broken_rows_are_refused_with_their_line(rows):
    with pytest.raises(wb.InputError, match="line 7: "):
        read(f"{HEADER}x,1,s\n{rows}\n")


def test_deep_nesting_is_refused():
    with pytest.raises(wb.LimitError, match="20 levels"):
        read("@relation r\n" + "".join(f"@attribute b{at} relational\n" for at in range(5000)))


def test_mutated_files_end_in_a_table_or_our_error():
    rng, samples = random.Random(0), [path.read_bytes() for path in sorted(CASES.glob("*.arff"))]
    outcomes = set()
    for _ in range(3000):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randint(0, 2)] = rng.choice(
                [b"", *(bytes([each]) for each in b"{}'\"\\%,?\n\r\0 .-9\xff")]
            )
        try:
            outcomes.add(type(wb.read_arff(io.BytesIO(gzip.compress(data) if at % 9 == 0 else data)).to_lists()))
        except wb.WekabridgeError as error:
            outcomes.add(type(error))
    assert outcomes == {list, wb.InputError}
