import os
import subprocess
import sys

import pytest

import wekabridge as wb

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


def test_a_failed_write_leaves_the_old_file_and_no_draft(saved):
    path = saved("old")
    with pytest.raises(wb.InputError, match="cannot hold an empty basket"):
        wb.write_transactions([["a"], []], path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_a_missing_folder_is_a_clear_error(tmp_path):
    with pytest.raises(wb.OutputError, match="cannot be written"):
        wb.write_arff([["a"]], tmp_path / "nowhere" / "out.arff")


@posix_only
@pytest.mark.parametrize("name", ["out.arff", "out.parquet", "out.xlsx", "out.csv.gz"])
def test_a_full_disk_leaves_the_old_file(saved, name):
    path = saved("old", name)
    limited = "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))\n"
    limited += "from wekabridge.cli.main import main; sys.exit(main())"
    wb.convert("arff/shop.csv", path.with_name(f"warm-{name}"))
    path.with_name(f"warm-{name}").unlink()
    done = subprocess.run(
        [sys.executable, "-c", limited, "convert", "arff/shop.csv", path], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@posix_only
def test_links_and_permissions_survive(saved):
    path = saved("old")
    path.chmod(0o600)
    (link := path.with_name("link.csv")).symlink_to(path)
    wb.write_transactions([["a"]], link)
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "a\n", 0o600)


@pytest.mark.parametrize("words", [["convert", "{}", "{}"], ["rules", "{}", "--min-count", "1", "-o", "{}"]])
def test_an_output_never_replaces_its_input(cli, saved, words):
    path = saved("a,b\n")
    status, _, error = cli(*(word.format(path) for word in words))
    assert (status, "also the input" in error, path.read_text()) == (2, True, "a,b\n")


@posix_only
def test_standard_output_is_appended_to_when_the_shell_says_so(saved):
    log = saved("earlier\n", "log.txt")
    words = ["itemsets", "arff/eight_baskets.csv", "--min-count", "6", "-o", "/dev/stdout"]
    with log.open("ab") as file:
        subprocess.run([sys.executable, "-m", "wekabridge", *words], stdout=file, check=True)
    assert log.read_text() == "earlier\nb - 6\nNumber of frequent itemsets: 1\n"
