"""The report of mined rules, or of findings."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wekabridge.display.words import plural
from wekabridge.model.findings import RULE
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import LOGARITHM, REPORTED, VALUE
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Json
from wekabridge.model.thresholds import NO_SUPPORT
from wekabridge.model.transactions import Transactions
from wekabridge.report import markup
from wekabridge.report.basis import basis
from wekabridge.report.content import MOST_RULES, USUAL_COLUMNS, Content
from wekabridge.report.page import Page

SHOWN_FINDINGS = 8
VALUE_HELP = (
    "What the rule's items were sold for, in the baskets that hold them all. Rules overlap, so values do not add up."
)
P_HELP = "How often chance alone would give so strong a rule, after allowing for all that were tried. Lower is surer."


def rules_page(
    rules: Rules, baskets: Transactions | None, findings: tuple[Itemsets, Rules] | None, title: str | None
) -> Page:
    """`findings` come with the rule that each is told by."""
    shown, lacking = _within_the_limit(rules)
    content, settings = Content.of_rules([shown]), rules.settings
    recounts = [step.get("data") or "other data" for step in settings["steps"] if step["step"] == "recount"]
    recounted_on = str(recounts[-1]) if recounts else ""
    extent = _add_columns(content, shown, settings["data"] or "the first data", recounted_on)
    is_ranked = "by" in settings["thresholds"] or any(step["step"] in ("top", "sort") for step in settings["steps"])
    content.sort = "" if is_ranked else "lift"
    left_out = f"Every rule that does not pass the above. {lacking}" if settings["thresholds"] else lacking
    sections = [
        "" if findings is None else _findings(*findings, content, recounted_on or "this data"),
        _how_they_held(rules, recounted_on) if recounted_on else "",
        basis(settings, baskets, [("Left out", left_out), *(("Note", _for_a_reader(note)) for note in rules.notes)]),
    ]
    where = f" in {settings['data']}" if settings["data"] else ""
    if recounted_on:
        where += f", counted on {recounted_on}"
    lead = f"{plural(len(rules), 'association rule')} in {plural(rules.n, 'basket')}"
    return Page(title or f"Association rules{where}", lead, sections, content, f"{extent} {lacking}".strip())


def _for_a_reader(note: str) -> str:
    """Without the advice, which is for whoever ran the program."""
    if note.startswith(NO_SUPPORT):
        return "No support was given, so these thresholds are the program's defaults."
    return f"{note.partition('. ')[0].replace('`', '').removesuffix('.')}."


def _within_the_limit(rules: Rules) -> tuple[Rules, str]:
    """The most frequent, so that any filter with a higher support is still answered in full."""
    if len(rules) <= MOST_RULES:
        return rules, ""
    count = int(np.partition(rules.counts, -MOST_RULES - 1)[-MOST_RULES - 1])
    kept, tied = rules.counts > count, ""
    if not kept.any():
        kept[np.flatnonzero(rules.counts == count)[:MOST_RULES]] = True
        tied = f", but for the first {MOST_RULES:,} with exactly {count:,} in the order of the result"
    lacking = f"{len(rules) - int(kept.sum()):,} of the {len(rules):,} rules"
    said = f"This page lacks {lacking}: those in {plural(count, 'basket')} or fewer{tied}."
    return rules._take(np.flatnonzero(kept)), said


def _add_columns(content: Content, rules: Rules, first: str, other: str) -> str:
    """Returns what a reader must know to read them."""
    columns = {key: {"key": key} for key in USUAL_COLUMNS}
    if VALUE in rules.annotations:
        content.add(VALUE, rules.annotations[VALUE], "Value", VALUE_HELP, "money")
        columns = {VALUE: {"key": VALUE}} | columns
    if (logarithms := rules.annotations.get(f"{LOGARITHM}adjusted_p_value")) is not None:
        content.add("adjusted_p_value", logarithms, "Adjusted p", P_HELP, "probability")
        columns["adjusted_p_value"] = {"key": "adjusted_p_value"}
    if any(name.startswith(REPORTED) for name in rules.annotations):  # Weka's own
        columns["weka_conviction"] = {"key": "weka_conviction"}
    for key, column in columns.items():
        if (former := rules.annotations.get(f"original_{key}")) is not None:
            column["beside"], content.beside_name = f"original_{key}", first
            kind = "money" if key == VALUE else "real"
            content.add(column["beside"], former, f"{key.capitalize()} before", f"Its {key} in {first}.", kind)
    content.columns = list(columns.values())
    if content.beside_name and other:
        return f"The numbers are those of {other}. Below some, in italics, are those of {first}."
    return ""


def _findings(findings: Itemsets, rules: Rules, content: Content, where: str) -> str:
    content.findings = [_as_json(rules, row) for row in range(len(rules))]
    sentences: Sequence[str] = findings.annotations[RULE].tolist()
    entries = [markup.opener(_with_boxes(rules, row, text), "finding", row) for row, text in enumerate(sentences)]
    thresholds = findings.settings["thresholds"]
    longest = f" of up to {thresholds['max_size']} items" if "max_size" in thresholds else ""
    how = (
        f"The strongest associations{longest} that chance does not explain, found with no threshold, whatever rules "
        "are listed below. Near repeats, and links that a stronger one explains, give way. "
        "They show what goes together, and not what causes what."
    )
    notes = (markup.paragraph(f"{note[0].upper()}{note[1:]}.") for note in findings.notes)
    return markup.section(
        f"What matters most in {where}",
        markup.paragraph(how, "quiet") if entries else "",
        markup.listed(entries, SHOWN_FINDINGS, "ol"),
        *notes,
    )


def _sides(rules: Rules, row: int) -> list[list[str]]:
    return [
        [rules.vocabulary.texts[item] for item in rules.sides[side[row]]]
        for side in (rules.antecedents, rules.consequents)
    ]


def _with_boxes(rules: Rules, row: int, sentence: str) -> str:
    """The sentence of a finding, with each item set off."""
    left, right = _sides(rules, row)
    head, _, rest = markup.text(sentence).partition(" with ")
    pieces = [head.capitalize(), " with "]
    for name in map(markup.text, left):
        before, _, rest = rest.partition(name)
        pieces += [before, f'<span class="item">{name}</span>']
    before, _, after = rest.rpartition(f"{markup.text(right[0])}: ")
    return "".join([*pieces, before, f'<span class="item">{markup.text(right[0])}</span>: ', after, "."])


def _as_json(rules: Rules, row: int) -> Json:
    rule, (left, right) = rules[row], _sides(rules, row)
    table: Json = {"a": rule.antecedent_count, "b": rule.consequent_count, "ab": rule.count, "n": rule.n}
    return {"left": [*left], "right": [*right], "tables": [table], "remarks": []}


def _how_they_held(rules: Rules, other: str) -> str:
    before = rules.annotations.get("original_lift")
    if before is None or not (before > 1).any():
        return ""
    now = np.nan_to_num(rules.measure("lift")[before > 1])
    return markup.section(
        f"How the rules held on {other}",
        markup.paragraph(
            f"{int((now > 1).sum()):,} of the {plural(len(now), 'rule')} that had a lift above 1 still have. "
            f"Their median lift went from {np.median(before[before > 1]):.2f} to {np.median(now):.2f}. "
            "Rules that were picked for being strong usually weaken a little on other data."
        ),
    )
