"""The declaration of one column of an ARFF table."""

from __future__ import annotations

from dataclasses import dataclass, field

DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
NUMERIC, NOMINAL, STRING, DATE, RELATIONAL = KINDS = ("numeric", "nominal", "string", "date", "relational")

_YES = frozenset("1 1.0 t true y yes wahr vrai verdadero verdadeiro истина ja oui si sí sim ya evet да 是".split())  # noqa: SIM905
_NO = frozenset("0 0.0 f false n no falsch faux falso ложь nein nee non não nao tidak hayır hayir нет 否".split())  # noqa: SIM905


@dataclass(frozen=True)
class Attribute:
    """A name, a kind (numeric, nominal, string, date or relational) and what that kind needs.

    >>> Attribute("total", "nominal", ("low", "high")).labels
    ('low', 'high')
    """

    name: str
    kind: str
    labels: tuple[str, ...] = ()
    date_format: str = field(default=DEFAULT_DATE_FORMAT, compare=False)  # in Java's SimpleDateFormat
    children: tuple[Attribute, ...] = ()
    weight: float = 1.0


def truth(label: object) -> bool | None:
    """Whether a label says yes or no; None when it says neither."""
    spelled = str(label).strip().lower()
    if spelled in _YES:
        return True
    return False if spelled in _NO else None


def item_name(attribute: str, label: str, *, marks_presence: bool) -> str:
    return attribute if marks_presence else f"{attribute}={label}"
