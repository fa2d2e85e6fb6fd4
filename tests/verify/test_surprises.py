import io

import pytest

import wekabridge as wb

FINDING, NOTE = "finding", "note"
SURPRISES = {
    "header after a clamp": ("5 y,y;5 ?,?", "-N 1 -D 0.5", NOTE, "header says support 0.6 (6 instances)"),
    "header count": ("1 y,y;9 ?,?", "-N 1", NOTE, "a count of 1"),
    "below the bound": ("1 y,y;1 n,?;1 ?,n;1 ?,?", "-M 0.34", NOTE, "below your bound"),
    "leverage on the threshold": ("3 y,y;1 y,?;2 ?,y;4 ?,?", "-T 2", NOTE, "Exactly on your threshold"),
    "lift on the threshold": ("3 y,y;1 y,?;2 ?,y;4 ?,?", "-T 1 -C 1.5", NOTE, "Exactly on your threshold"),
    "bracket": ("3 y,y;1 y,?;2 ?,y;4 ?,?", "-T 1 -C 1.5", NOTE, "should be [1]"),
    "perfect rule dropped": ("1 y,y;9 ?,?", "-T 3", NOTE, "+1 in conviction"),
    "class rule not printed": ("4 y,y", "-A", FINDING, "prints no rule"),
    "class count rounded up": ("29 y,y,y;71 ?,?,?", "-A -M 0.29", NOTE, "demands 30"),
    "class rules ignore -Z": ("2 n,n,n", "-A -Z", NOTE, "ignores -Z"),
    "-Z removes all": ("2 t,t", "-Z", NOTE, "removed every item", "t"),
    "-Z keeps absence": ("2 0,0;1 1,1", "-Z", NOTE, "about absence", "1,0"),
    "sparse one-label": ("1 {0 t};1 {1 t}", "", FINDING, "every item in every basket", "t"),
    "sparse one-label in FPGrowth": ("2 {0 t,1 t}", "fpgrowth", FINDING, "no item in any basket", "t"),
    "upper bound left by -R": ("3 y,y;1 n,n", "-R -U 0.5", NOTE, "reused Apriori object"),
    "-transactions": (
        "1 y,y,y;1 y,y,n;1 n,y,y;1 n,n,y",
        "fpgrowth -transactions a",
        FINDING,
        "mines all of them",
    ),
    "FPGrowth share rounded up": ("7 y,y;93 n,n", "fpgrowth -M 0.07", NOTE, "demands 8"),
    "FPGrowth count rounded up": ("7 y,y;93 n,n", "fpgrowth -M 7", NOTE, "demands 8"),
    "listed ? is present": ("2 {0 ?,1 ?}", "fpgrowth", FINDING, "listed ? for present"),
    "-P 1 on sparse rows": ("2 {0 y,1 y}", "fpgrowth -P 1", FINDING, "ignores -P 1"),
    "loop stops early": ("6 y,y;1 n,n;1 y,n", "-T 1 -N 1", NOTE, "best lift is 4"),
    "absence in sparse rows": ("2 {};1 {0 y}", "", NOTE, "unless given -Z"),
}


def table(rows, labels="n,y"):
    lines = [row.partition(" ")[2] for row in rows.split(";") for _ in range(int(row.partition(" ")[0]))]
    names = "abc"[: max(2, lines[0].count(",") + 1)]
    return io.StringIO(
        "\n".join(["@relation r", *(f"@attribute {name} {{{labels}}}" for name in names), "@data", *lines])
    )


@pytest.mark.parametrize("name", SURPRISES)
def test_each_surprise_is_a_finding_or_a_note(name):
    rows, options, kind, said, *labels = SURPRISES[name]
    algorithm = "fpgrowth" if options.startswith("fpgrowth") else "apriori"
    report = wb.check(
        table(rows, *labels),
        options=options.removeprefix("fpgrowth"),
        algorithm=algorithm,
        presence_only=False,
    )
    assert report.ok == (kind == NOTE), report
    assert any(said in str(each) for each in (report.notes if kind == NOTE else report.findings)), report


def test_no_note_where_none_bears_on_the_result():
    assert wb.check(table("19 y,y;1 y,n;1 n,y;19 ?,?"), options="-M 0.25").notes == []


@pytest.mark.parametrize(("spec", "ok"), [("weka.filters.MultiFilter -F {}", False), ("{}", True)])
def test_imputed_counts_are_a_finding_unless_the_user_chose_the_filter(spec, ok):
    words = [
        "-F",
        spec.format("weka.filters.unsupervised.attribute.ReplaceMissingValues"),
        "-W",
        "weka.associations.Apriori",
    ]
    report = wb.check(table("1 y,?;1 ?,y"), options=words, algorithm="filtered")
    assert (report.ok, "filled in missing cells" in " ".join(map(str, report.findings + report.notes))) == (
        ok,
        True,
    )
