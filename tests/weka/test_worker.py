import _thread
import os
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import wekabridge as wb

# Weka needs far longer than any test waits for the 2^26 itemsets of this.
ENDLESS = [list(range(26))] * 20


def workers():
    return [child for child in psutil.Process().children() if "weka.server" in " ".join(child.cmdline())]


def run_script(text, **environment):
    command = [sys.executable, "-c", textwrap.dedent(text)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment, timeout=120)


def test_closing_and_running_again():
    first = list(wb.run_weka("arff/shop.arff").rules)
    home = workers()[0].cwd()
    wb.close_weka()
    assert (workers(), os.path.exists(home)) == ([], False)
    assert list(wb.run_weka("arff/shop.arff").rules) == first


@pytest.mark.parametrize(
    ("options", "action", "error", "message"),
    [
        ({"timeout": 0.5}, lambda: None, wb.WekaError, "timeout=0.5"),
        ({"heap": "16m"}, lambda: None, wb.WekaError, "out of memory"),
        ({}, lambda: workers()[0].kill(), wb.WekaError, "ended in the middle"),
        ({}, _thread.interrupt_main, KeyboardInterrupt, None),
    ],
    ids=["time-out", "memory", "killed", "ctrl-c"],
)
def test_a_stopped_job_leaves_no_process_and_the_next_one_works(options, action, error, message):
    wb.run_weka("arff/eight_baskets.arff")
    threading.Timer(0.5, action).start()
    with pytest.raises(error, match=message):
        wb.run_weka(ENDLESS, **options)
    assert workers() == []
    assert wb.check("arff/eight_baskets.arff").ok


def test_a_bad_heap_size_is_refused():
    with pytest.raises(wb.InputError, match="heap="):
        wb.run_weka("arff/shop.arff", heap="1k")


def test_calls_from_several_threads():
    def job(size):
        return len(wb.check("arff/shop.arff", options=f"-N {size} -C 0.5").rules), len(
            wb.mine_itemsets("arff/shop.csv", top=size)
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(1, 9))) == [(size, size) for size in range(1, 9)]


def test_a_plain_script_is_silent_leaves_no_file_and_keeps_emoji_in_any_locale(tmp_path):
    script = f"""
        import logging, wekabridge as wb
        posts = wb.read_transactions("arff/emoji_posts.txt", layout="emoji")
        wb.write_arff(posts, {str(tmp_path / "posts.arff")!r})
        report = wb.check({str(tmp_path / "posts.arff")!r}, options="-N 500 -C 0.5 -M 0.05 -V")
        names = set().union(*(rule.antecedent for rule in report.rules))
        assert report.ok and {{"\\U0001f469\\u200d\\U0001f373", "\\U0001f355"}} <= names <= set(posts.items)
        assert wb.read_transactions({str(tmp_path / "posts.arff")!r}).to_lists() == posts.to_lists()
        assert not logging.getLogger().handlers
    """
    (home := tmp_path / "home").mkdir()
    plain_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run_script(script, HOME=str(home), TMPDIR=str(home), **plain_locale)
    assert (done.returncode, done.stdout, list(home.iterdir())) == (0, "", []), done.stderr
    assert all("compiling" in line for line in done.stderr.splitlines())


def test_the_worker_ends_with_a_killed_parent():
    script = "import wekabridge as wb; wb.run_weka([[1, 2]]); print(flush=True); wb.run_weka([list(range(26))] * 20)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (orphan,) = psutil.Process(parent.pid).children()
        time.sleep(0.3)
        parent.kill()
    psutil.wait_procs([orphan], timeout=3)
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_without_java_one_message_and_everything_else_works(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import jpype\n"
        "from jpype import _jvmfinder\n"
        "_jvmfinder.JVMFinder._get_from_known_locations = _jvmfinder.JVMFinder._get_from_java_home "
        "= lambda self: None\n"
        "_jvmfinder.LinuxJVMFinder._get_from_bin = _jvmfinder.DarwinJVMFinder._javahome_binary = lambda self: None\n"
    )
    script = """
        from wekabridge.cli.main import main
        print(main(["check", "arff/shop.arff"]), main(["weka", "arff/shop.arff", "--engine", "native"]))
    """
    done = run_script(script, PYTHONPATH=str(tmp_path))
    assert done.stdout.endswith("2 0\n")
    assert all(
        command in done.stderr for command in ("apt-get install", "conda install", "brew install", "winget install")
    )
    assert "Traceback" not in done.stderr


def test_live_objects_of_a_wrapper_script(tmp_path):
    script = """
        import io, jpype, pytest
        import weka.core.jvm as jvm
        from weka.associations import Associator
        from weka.core.converters import Loader
        import wekabridge as wb

        jvm.start()
        data = Loader("weka.core.converters.ArffLoader").load_file("arff/shop.arff")
        for name, options in (("Apriori", ["-T", "1"]), ("Apriori", ["-A", "-c", "4", "-C", "0.3"]), ("FPGrowth", [])):
            associator = Associator("weka.associations." + name, options=options)
            with pytest.raises(wb.InputError, match="built"):
                wb.check(data, associator)
            associator.build_associations(data)
            report = wb.check(data, associator)
            assert report.ok and report.complete and len(report.rules), report
        data.delete(0)
        assert not wb.check(data, associator).ok

        for case in ("54_row_weights", "53_sparse_and_dense", "63_date_default", "68_relational", "21_escapes_common"):
            table = wb.read_arff(f"tests/formats/arff/cases/{case}.arff")
            assert wb.to_dataset(wb.to_instances(table)) == table, case

        text = "@relation r\\n@attribute a {n,y}\\n@attribute b {n,y}\\n@data\\ny,?\\n?,y"
        gaps = wb.to_instances(io.StringIO(text))
        bare = Associator("weka.associations.FilteredAssociator")
        bare.jobject = jpype.JClass("weka.associations.FilteredAssociator")()
        bare.build_associations(gaps)
        assert "filled in missing cells" in wb.check(gaps, bare).findings[0].cause
    """
    done = run_script(script, WEKA_HOME=str(tmp_path), TZ="Pacific/Auckland")
    assert done.returncode == 0, done.stderr


def test_the_users_choice_of_collector_is_kept(monkeypatch):
    wb.close_weka()
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")
    assert len(wb.run_weka("arff/shop.arff", "-N 1").rules) == 1
    wb.close_weka()


def test_a_jvm_that_does_not_start_says_why(monkeypatch):
    wb.close_weka()
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    with pytest.raises(wb.WekaError, match=r"(?s)Java 11 or later.*NoSuchOption"):
        wb.run_weka("arff/shop.arff")
