import datetime
import io

import numpy as np
import pandas as pd
import pytest

import arff
import wekabridge as wb
from wekabridge.storage.tables import decoded_column

TEXT = """@relation 'a table'
@attribute colour {red,green,blue} {2}
@attribute size numeric
@attribute note string
@attribute day date yyyy-MM-dd
@data
blue,1.5,'x y',2024-03-01,{3}
?,?,?,?
"""


def test_pandas_gets_natural_dtypes_and_gives_the_same_table_back():
    data = wb.read_arff(io.StringIO(TEXT))
    frame = data.to_pandas()
    assert list(frame["colour"].cat.categories) == ["red", "green", "blue"]
    assert (frame["size"].dtype, frame["day"].dtype.kind) == (np.float64, "M")
    assert frame.iloc[1, :4].isna().all()
    assert frame["weight"].tolist() == [3, 1]
    assert wb.Dataset.from_pandas(frame) == data


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([1, None], "Int64", [1.0, None]),
        ([1.5, None], "Float32", [1.5, None]),
        ([1, 2], "uint8", [1.0, 2.0]),
        ([True, None], "boolean", ["True", None]),
        ([True, False], bool, ["True", "False"]),
        (["b", None], "string", ["b", None]),
        (["b", None], object, ["b", None]),
        (["b", 1], object, ["b", "1"]),
        ([2, None], "category", ["2", None]),
        ([0.0, 2.0], "Sparse[float64]", [0.0, 2.0]),
        ([False, True], "Sparse[bool]", ["False", "True"]),
        ([1, None], "int64[pyarrow]", [1.0, None]),
        (["b", None], "string[pyarrow]", ["b", None]),
        ([2**62 + 1, 1], "int64", [str(2**62 + 1), "1"]),
        (
            ["2024-03-01 01:02:03.004", None],
            "datetime64[ns]",
            [datetime.datetime(2024, 3, 1, 1, 2, 3, 4000), None],
        ),
        ([datetime.date(2024, 3, 1), None], object, [datetime.datetime(2024, 3, 1), None]),
        (["2024-03-01 01:00+01:00", None], "datetime64[ns, UTC]", [datetime.datetime(2024, 3, 1), None]),
        ([None, None], object, [None, None]),
    ],
)
def test_ordinary_dtypes_survive_arff(values, dtype, expected):
    written = io.StringIO()
    wb.write_arff(pd.DataFrame({"x": pd.Series(values, dtype=dtype)}), written)
    assert decoded_column(wb.read_arff(io.StringIO(written.getvalue())), 0) == expected


def test_a_meaningful_index_becomes_a_column():
    assert wb.Dataset.from_pandas(pd.DataFrame({"x": [1]}, index=pd.Index(["a"], name="key"))).to_lists() == [
        ["a", 1.0]
    ]


@pytest.mark.parametrize(
    ("frame", "problem"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than one column"),
        (pd.DataFrame({"t": pd.to_datetime(["2024-01-01 00:00:00.0001"])}), "finer than a millisecond"),
        (pd.DataFrame({"items": [["a"], ["b"]]}), "to_transactions"),
    ],
)
def test_what_arff_cannot_hold_is_refused(frame, problem):
    with pytest.raises(wb.InputError, match=problem):
        wb.Dataset.from_pandas(frame)


@pytest.mark.parametrize("form", [arff.DENSE, arff.LOD, arff.COO])
def test_liac_dictionaries_convert_both_ways(form):
    text = "@relation r\n@attribute a {x,y}\n@attribute n numeric\n@attribute s string\n@data\n"
    text += "{0 y,1 2,2 hi}\n{0 ?,2 ho}\n"
    data = wb.Dataset.from_liac(arff.loads(text, return_type=form))
    assert data == wb.read_arff(io.StringIO(text))
    assert wb.read_arff(io.StringIO(arff.dumps(data.to_liac()))) == data


def test_liac_is_not_given_what_it_would_lose():
    with pytest.raises(wb.InputError, match="weights"):
        wb.read_arff(io.StringIO(TEXT)).to_liac()
