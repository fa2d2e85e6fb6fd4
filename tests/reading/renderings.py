"""Random baskets, written as people and programs write them. Nothing here comes from the package."""

import csv
import gzip
import io
import json
import random
from dataclasses import dataclass, field

import openpyxl
import pyarrow.parquet

WORDS = ["tea", "jam", "rye", "oats", "milk", "eggs", "rice", "salt", "figs", "ham", "beer", "soap"]
ITEMS = {
    "words": WORDS,
    "phrases": ["green tea", "plum jam", "rye bread", "oats", "whole milk", "eggs", "sea salt", "ham", "dark beer"],
    "codes": ["B12", "B6", "A1", "C300", "K2", "D3", "E160", "B1", "X9", "A7"],
    "numbers": ["1", "2", "3", "4", "5", "7", "8", "12", "30", "41"],
    "long numbers": ["22423", "47566", "84879", "20725", "22720", "21212", "22383", "23203"],
    "header words": ["id", "item", "order", "product", "items", "name", "date", "quantity", "total", "index"],
}
# Model-written shopping lists, by the code page that Windows would save them in.
FOREIGN_ITEMS = {
    "cp1252": ["café", "thé", "müsli", "crème", "pâté", "bière", "pão", "jalapeño"],
    "cp1251": ["молоко", "хлеб", "чай", "сыр", "масло", "яйца", "кофе", "сахар"],
    "cp1256": ["حليب", "خبز", "شاي", "جبن", "بيض", "قهوة", "سكر", "زيت"],
    "gbk": ["牛奶", "面包", "鸡蛋", "苹果", "啤酒", "可乐", "大米", "香蕉"],
    "big5": ["牛奶", "麵包", "雞蛋", "蘋果", "啤酒", "可樂", "咖啡", "香蕉"],
    "cp932": ["牛乳", "食パン", "お茶", "たまご", "りんご", "みかん", "お米", "砂糖"],
    "cp949": ["우유", "식빵", "계란", "사과", "맥주", "기저귀", "라면", "과자"],
}
# The names of the id, the item, a list and the quantity: known ones, and ones that say nothing.
HEADERS = [
    ("Order ID", "Product", "Products", "Qty"),
    ("no_nota", "barang", "isi", "jml"),
    ("tilaus", "tuote", "kori", "kpl"),
]
IDS = {"counter": "{}", "codes": "T{}", "invoices": "5363{:02}", "hundreds": "T{}00"}
LAYOUTS = ("basket", "padded", "list", "long", "onehot", "table")
FILES = ("csv", "csv", "csv", "csv", "csv.gz", "xlsx", "parquet", "json", "jsonl")


@dataclass
class Rendering:
    layout: str
    file: str
    rows: list
    header: list | None
    baskets: list
    stated: dict  # the layout, and the columns that it needs
    notes: dict = field(default_factory=dict)

    def save(self, folder):
        path, rows = folder / f"data.{self.file}", [self.header] * bool(self.header) + self.rows
        if self.file == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
            book.save(path)
        elif self.file == "parquet":
            columns = dict(zip(self.header, zip(*self.rows, strict=True), strict=True))
            kinds = {name: int if "".join(cells).isdigit() else str for name, cells in columns.items()}
            typed = {name: [kinds[name](cell) if cell else None for cell in cells] for name, cells in columns.items()}
            pyarrow.parquet.write_table(pyarrow.table(typed), path)
        elif self.file.startswith("json"):
            if self.header:
                rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
            lines = [json.dumps(row, ensure_ascii=False) for row in rows]
            path.write_text("\n".join(lines) if self.file == "jsonl" else "[\n" + ",\n".join(lines) + "\n]", "utf-8")
        else:
            text = io.StringIO()
            csv.writer(text, delimiter=self.notes["separator"], lineterminator=self.notes["ending"]).writerows(rows)
            content = text.getvalue().encode(self.notes["encoding"])
            path.write_bytes(gzip.compress(content) if self.file.endswith("gz") else content)
        return path


def rendering(seed, heights=(8, 14, 40)):
    rng = random.Random(seed)
    layout, file = rng.choice(LAYOUTS), rng.choice(FILES)
    is_text, is_typed = file.startswith("csv"), file in ("parquet", "json", "jsonl")
    encoding = rng.choice(["utf-8"] * 12 + ["utf-8-sig", "utf-16", *FOREIGN_ITEMS]) if is_text else "utf-8"
    kind = encoding if encoding in FOREIGN_ITEMS else rng.choice(list(ITEMS))
    pool = (ITEMS | FOREIGN_ITEMS)[kind]
    baskets = [rng.sample(pool, rng.randint(1, 4)) for _ in range(rng.choice(heights))]
    if layout == "basket" and file == "parquet":
        layout = "padded"
    has_header = file == "parquet" or (rng.random() < 0.6 and not (layout == "basket" and is_typed))
    names, id_form = rng.choice(HEADERS), rng.choice(list(IDS))
    has_ids = layout == "long" or rng.random() < 0.5
    ids = [IDS[id_form].format(at + 1) for at in range(len(baskets))]
    # Without a header and an id, an index is just another id.
    has_index = has_header and not is_typed and layout != "basket" and rng.random() < 0.3
    separator = rng.choice(",,;\t|" + " " * (kind != "phrases" and layout in ("basket", "long")))
    notes = {"separator": separator, "ending": rng.choice(["\n", "\r\n"]), "encoding": encoding, "items": kind}
    notes |= {"ids": id_form if has_ids else None, "index": has_index and separator != " "}
    stated = {"layout": {"padded": "basket", "list": "basket"}.get(layout, layout)}
    if layout == "long":
        header, rows = _order_lines(rng, baskets, ids, names, stated, has_header)
    else:
        header, rows, baskets = _a_row_each(rng, layout, baskets, pool, names, notes, has_header, has_ids)
        if has_ids:
            header, rows = [names[0], *header], [[own, *row] for own, row in zip(ids, rows, strict=True)]
            stated["id"] = names[0] if has_header else 1
    if notes["index"]:
        header, rows = ["", *header], [[str(at), *row] for at, row in enumerate(rows)]
    if not is_typed or not has_header:
        stated["header"] = has_header
    if notes.get("mark", "python") != "python":
        stated["item_separator"] = notes["mark"].strip()
    if is_text and layout == "list":
        stated["separator"] = separator
    return Rendering(layout, file, rows, header if has_header else None, baskets, stated, notes)


def _order_lines(rng, baskets, ids, names, stated, has_header):
    rows = [[own, item] for own, basket in zip(ids, baskets, strict=True) for item in basket]
    header = [names[0], names[1]]
    if rng.random() < 0.4:
        header, rows = [*header, names[3]], [[*row, str(rng.randint(1, 3))] for row in rows]
        stated |= {"id": header[0], "item": header[1]} if has_header else {"id": 1, "item": 2}
    return header, rows


def _a_row_each(rng, layout, baskets, pool, names, notes, has_header, has_ids):
    if layout == "basket":
        return [names[2]], baskets, baskets
    if layout == "padded":
        header = [f"{names[1]}{at}" for at in range(1, 5)]
        return header, [basket + [""] * (4 - len(basket)) for basket in baskets], baskets
    if layout == "list":
        notes["mark"] = mark = rng.choice([",", ";", "|", ", ", "python"])
        return [names[2]], [[str(basket) if mark == "python" else mark.join(basket)] for basket in baskets], baskets
    numbers = [str(at + 1 + has_ids) for at in range(len(pool))]
    if layout == "onehot":
        yes, no = notes["flags"] = rng.choice([("1", "0"), ("True", "False"), ("yes", "no"), ("t", "?"), ("1", "")])
        rows = [[yes if item in basket else no for item in pool] for basket in baskets]
        shown = dict(zip(pool, pool if has_header else numbers, strict=True))
        return pool, rows, [[shown[item] for item in basket] for basket in baskets]
    header, labels = ["colour", "size", "shape"], [["red", "blue"], ["big", "small", "tiny"], ["round", "flat"]]
    rows = [[rng.choice(own) for own in labels] for _ in baskets]
    shown = header if has_header else numbers
    return header, rows, [[f"{name}={label}" for name, label in zip(shown, row, strict=False)] for row in rows]
