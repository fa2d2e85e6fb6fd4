"""What a column's name hints at, and which column a caller means. The values always weigh more than a name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache

from wekabridge.errors import InputError, excerpt, listing, nearest_hint
from wekabridge.reading.options import Names

# Lower case and without accents, spaces or punctuation.
_NUMBERING = (
    "id|no|nr|num|number|nomor|numero|nummer|n|key|code|kode|kd|cod|codigo|kodu|номер|код|编号|編號|号|番号|번호|رقم"
)
_FILLERS = "de|do|da|del|of|sales|name|nama|nome|nombre|nom|adi|list|lista|daftar|bought|purchased|название|名称|名|명"
_ROLES = {
    "order": "order|invoice|transa[ckz]\\w{0,6}|trans|txn|trx|tid|receipt|basket|bill|cart|ticket|session|nota|faktur|"
    "struk|pesanan|penjualan|pedido|vend?t?a|compra|fac?tura|facture|commande|bestell(?:ung)?|rechnung|beleg|bon|"
    "siparis|fis|заказа?|чека?|транзакци[яи]|订单|訂單|交易|注文|伝票|주문|거래|(?:ال)?فاتورة",
    "id": "id|index|row|unnamed\\d*|customer|cust|cliente?|member|user|pelanggan|kunde|musteri|doc|document",
    "item": "item|itemset|iten|produ[ckt]t?[oe]?|produit|article|articulo|artikel|sku|description|stock|goods|barang|"
    "urun(?:ler)?|товар[аы]?|продукты?|商品|产品|產品|상품|품목|(?:ال)?منتج(?:ات)?",
    "quantity": "quantity|quantities|qty|qte|qtde?|units|quantite|quantidade|cantidad|quantita|menge|anzahl|aantal|"
    "jumlah|jml|kuantitas|adet|miktar|количество|数量|數量|수량|(?:ال)?كمية",
    "amount": "\\w*(?:price|amount|cost|total|discount|profit|harga|preco|precio|prix|preis|"
    "fiyat|цена|сумма|价|金额|金額)\\w*",
    "date": "date(?:time)?|day|data|\\w*(?:datum|tanggal|tgl|fecha|tarih|дата|日期)\\w*",
    "text": "text|texto|tweet|post|message|content|body|comment|review",
}
_AROUND = f"(?:{_NUMBERING}|{_FILLERS})*"
_SLOT = re.compile(r"(\D*?)[ _.#-]*(\d+)")


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """One of order, item, id, quantity, amount, date and text, or None."""
    if is_index_name(name):
        return "id"
    letters = (each for each in unicodedata.normalize("NFD", name[:40].lower().replace("ı", "i")) if each.isalnum())
    found = _any_role().fullmatch(unicodedata.normalize("NFC", "".join(letters)))
    return found and found.lastgroup


@cache
def _any_role() -> re.Pattern[str]:
    roles = "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items())
    # In "order date" and "customer order" the last word counts; in "order id" the first.
    return re.compile(f"{_AROUND}?(?:{_ROLES['order']}|product|item|customer)??(?:{roles})s?{_AROUND}")


def is_index_name(name: str) -> bool:
    """What pandas and R leave above the row labels that they save."""
    return re.fullmatch(r"|#|Unnamed: 0(\.\d)?|index|X|\.\.\.1", name.strip()) is not None


def slot_stem(names: Sequence[str]) -> tuple[str, int] | None:
    """For names that end in a run such as `Item 1`, `Item 2`: the stem, and where the run starts."""
    parts = [_SLOT.fullmatch(name.strip()) for name in names]
    for start, first in enumerate(parts[:-1][:8]):
        if first and int(first[2]) <= 1:
            expected = [(first[1].lower(), int(first[2]) + at) for at in range(len(parts) - start)]
            if [part and (part[1].lower(), int(part[2])) for part in parts[start:]] == expected:
                return expected[0][0], start
    return None


def is_all(names: Names | None, known: Sequence[str]) -> bool:
    return names in ("all", ["all"]) and "all" not in known


def positions(known: Sequence[Hashable], names: Names | None, argument: str) -> list[int]:
    """Columns by exact name, else ignoring case and outer spaces, else by their number from 1."""
    if names is None:
        return []
    spelled, found = list(map(str, known)), []
    for name in map(str, [names] if isinstance(names, str | int) else names):
        matches = [at for at, each in enumerate(spelled) if each == name]
        matches = matches or [at for at, each in enumerate(spelled) if each.strip().lower() == name.strip().lower()]
        if len(matches) != 1 and name.isdecimal() and 1 <= int(name) <= len(known) and "0" not in spelled:
            matches = [int(name) - 1]
        if len(matches) != 1:
            raise InputError(
                f"`{argument}=` names {excerpt(name)}, which matches {len(matches) or 'none'} of the columns "
                f"{listing(spelled)}.{'' if matches else nearest_hint(name, spelled)}"
            )
        found += matches
    return found
