import gzip
import http.server
import io
import threading
import time
from pathlib import Path

import pytest

import wekabridge as wb

TEXT = "café,thé\nmüsli,café\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_alike(saved, encoding, ending):
    content = TEXT.replace("\n", ending).encode(encoding)
    for path in (saved(content), saved(gzip.compress(content), "data.csv.gz")):
        assert wb.read_transactions(path).to_lists() == [["café", "thé"], ["café", "müsli"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_accent_may_come_late_in_a_large_file(saved, encoding):
    baskets = wb.read_transactions(saved(("milk,tea\n" * 200_000 + TEXT).encode(encoding)))
    assert (len(baskets), baskets.items) == (200_002, ("café", "milk", "müsli", "tea", "thé"))


def test_one_bad_byte_in_utf8_is_an_error_at_its_line(saved):
    with pytest.raises(wb.InputError, match="line 3: the text is not utf-8"):
        wb.read_transactions(saved(TEXT.encode() + b"caf\xe9\n"))


def test_an_encoding_can_be_given(saved):
    path = saved("чай,хлеб\nчай\n".encode("cp1251"))
    assert wb.read_transactions(path, encoding="cp1251").items == ("хлеб", "чай")
    with pytest.raises(wb.InputError, match="line 1: the text is not utf-8"):
        wb.read_transactions(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (gzip.compress(b"a,b\n" * 9999)[:-20], "to its end"),
        (b"PK\x03\x04 broken", "spreadsheet"),
        (b"PAR1 broken", "Parquet"),
        (b'a,b\n"c,d\ne\n', "line 2: a value opens"),
    ],
    ids=range(6),
)
def test_broken_files_are_named(saved, content, problem):
    with pytest.raises(wb.InputError, match=f"data.csv.*{problem}"):
        wb.read_transactions(saved(content))


def test_a_gzip_bomb_is_refused(saved):
    member = gzip.compress(b"% padding\n" * 2_000_000)
    with pytest.raises(wb.LimitError, match="unpack it first"):
        wb.read_arff(saved(gzip.compress(b"@relation r\n@attribute a real\n@data\n") + member * 200))


def test_open_files_of_either_kind():
    for stream in (io.StringIO(TEXT), io.BytesIO(TEXT.encode())):
        assert wb.read_transactions(stream).to_lists() == [["café", "thé"], ["café", "müsli"]]
        assert not stream.closed


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        content = Path("arff/eight_baskets.arff").read_bytes()
        if self.path == "/slow.arff":
            time.sleep(1)
            return
        if self.path == "/chunked.arff":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n" + content)
            return
        if self.path == "/two%20words.csv":
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: text/csv; charset=cp1250\r\n\r\n" + "čaj,řepa".encode("cp1250")
            )
            return
        self.send_response(404 if self.path == "/gone.arff" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:-10] if self.path == "/cut.arff" else content)

    def log_message(self, *arguments):
        pass


def test_urls_with_a_time_out():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            assert wb.read_arff(f"{address}/data.arff?raw=1") == wb.read_arff("arff/eight_baskets.arff")
            assert wb.read_transactions(f"{address}/two words.csv").items == ("čaj", "řepa")
            problems = {"slow": "timed out", "gone": "404", "cut": "closed the connection", "chunked": "to its end"}
            for name, problem in problems.items():
                with pytest.raises(wb.InputError, match=problem):
                    wb.read_arff(f"{address}/{name}.arff", timeout=0.3)
        finally:
            server.shutdown()
