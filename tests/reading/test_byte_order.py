import numpy as np

import wekabridge as wb


def test_a_matrix_reads_the_same_in_either_byte_order():
    flags = np.random.default_rng(1).random((40, 8)) < 0.4
    assert wb.to_transactions(flags.astype(">f8")) == wb.to_transactions(flags.astype("<f8"))
