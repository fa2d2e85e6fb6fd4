import pytest

import wekabridge as wb
from wekabridge.reading import streaming


@pytest.mark.parametrize("is_large", [False, True])
def test_both_miners_find_the_same_rules_in_a_table_that_was_made_sparse(is_large, tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "is_large_file", lambda source: is_large)
    wb.convert("arff/shop.arff", sparse := tmp_path / "sparse.arff", sparse=True)
    for algorithm in ("apriori", "fpgrowth"):
        before, after = (
            {
                (rule.antecedent, rule.consequent, rule.count)
                for rule in wb.run_weka(data, "-N 900 -C 0.7 -M 0.1", algorithm=algorithm).rules
            }
            for data in ("arff/shop.arff", sparse)
        )
        assert before == after != set()
