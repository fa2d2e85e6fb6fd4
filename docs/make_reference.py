"""Write api.md from the docstrings and commands.md from the parser: python docs/make_reference.py [FOLDER]"""

import argparse
import inspect
import re
import sys
from functools import cached_property
from pathlib import Path

import wekabridge as wb
from wekabridge.cli.arguments import whole_parser

NOTICE = "<!-- Made by make_reference.py. Edit the docstrings or the parser, and run `make docs`. -->"
TOPICS = {
    "Reading and writing": "read_transactions read_arff read_table read_results read_categories to_transactions "
    "to_dataset emoji_transactions convert write_arff write_table write_transactions write_results write_report",
    "Weka": "run_weka apply_filters check check_all verify_arff to_instances close_weka",
    "Mining": "discover mine_rules mine_itemsets count_itemsets compare compare_items evaluate describe",
    "Course topics": "apriori_steps generate_candidates prune_candidates scan_candidates jaccard most_similar "
    "similar_pairs resilient_itemsets shortest_window fewest_outlier_window fit_mixture",
    "Data and results": "Transactions Dataset Attribute ReadOptions Itemsets Rules WekaRun CheckReport Finding "
    "Evaluation",
    "Errors": "WekabridgeError InputError AmbiguousError OutputError LimitError WekaError MissingExtraError",
}
READING = set(wb.ReadOptions.__annotations__)


def as_text(prose):
    """Angle brackets and stars outside code would be taken for markup."""
    parts = re.split(r"(`[^`]*`)", " ".join(prose.split()))
    parts[::2] = [re.sub(r"([*\[])", r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def table(headings, rows):
    lines = [headings, *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    lines = ["| " + " | ".join(line) + " |" for line in lines]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]])


def takes_reading(function):
    return {"layout", "item_separator"} <= inspect.signature(function).parameters.keys()


def signature(name, function):
    shown = []
    for each in inspect.signature(function).parameters.values():
        is_reading = each.name in READING and each.kind == each.KEYWORD_ONLY and takes_reading(function)
        if each.name != "self" and not is_reading:
            shown.append(each.replace(annotation=each.empty))
    if takes_reading(function) and shown[-1].kind != shown[-1].VAR_KEYWORD:
        shown.append(inspect.Parameter("reading", inspect.Parameter.VAR_KEYWORD))
    return f"`{name}{inspect.Signature(shown)}`"


def described(thing):
    """A docstring as Markdown."""
    summary, *sections = re.split(r"(?m)^([\w ]+)\n-{3,}\n", inspect.getdoc(thing) or "")
    summary, prompt, example = summary.partition(">>> ")
    parts = [as_text(paragraph) for paragraph in summary.split("\n\n") if paragraph.strip()]
    for title, body in [*zip(sections[::2], sections[1::2], strict=True), ("Examples", prompt + example)]:
        if title in ("Parameters", "Attributes"):
            entries = re.findall(r"(?ms)^([\w, *]+?) : (.*?)(?=^[\w, *]+? : |\Z)", body)
            rows = [(f"`{names}`", as_text(text).replace(" options below", " options")) for names, text in entries]
            if inspect.isfunction(thing) and takes_reading(thing):
                rows = [row for row in rows if row[0] != "`reading`" or "thresholds" in row[1]]
                rows.append(("`**reading`", "any [reading option](reading.md#options)."))
            parts += [table([title[:-1], "Meaning"], rows)] if rows else []
        elif title == "Examples":
            parts += [f"```pycon\n{body.strip()}\n```"] if body else []
        elif title != "Reading options" and body.strip() != "None.":
            parts.append(f"**{title}:** {as_text(body)}")
    return parts


def members(owner):
    hidden = {*getattr(owner, "_INTERNAL", ()), *getattr(owner, "__dataclass_fields__", ())}
    for name, member in inspect.getmembers(owner):
        source = member.fget if isinstance(member, property) else getattr(member, "func", member)
        is_ours = inspect.isroutine(source) and str(getattr(source, "__module__", "")).startswith("wekabridge")
        if is_ours and source.__doc__ and not name.startswith("_") and name not in hidden:
            yield name, source, isinstance(member, property | cached_property)


def entry(name, thing):
    if not inspect.isclass(thing):
        return [f"### `{name}`", signature(f"wb.{name}", thing), *described(thing)]
    parts = [f"### `{name}`", *described(thing)]
    for own, source, is_value in members(thing):
        parts += [f"#### `{name}.{own}`", *([] if is_value else [signature(f".{own}", source)]), *described(source)]
    return parts


def api_page():
    parts = [
        "# Python reference",
        "The examples take `import wekabridge as wb` and `from wekabridge import *` for granted.",
    ]
    for topic, names in TOPICS.items():
        parts.append(f"## {topic}")
        for name in names.split():
            parts += entry(name, getattr(wb, name))
    parts += ["## Plots and measures", "Each function of `wb.measures` is listed under [Measures](measures.md)."]
    for name in wb.plots.__all__:
        parts += entry(f"plots.{name}", getattr(wb.plots, name))
    return parts


def flag_rows(actions):
    for action in actions:
        value = action.metavar or ("{" + ",".join(action.choices) + "}" if action.choices else action.dest.upper())
        words = [", ".join(action.option_strings), "" if action.nargs == 0 else value]
        if not isinstance(action, argparse._HelpAction):
            yield f"`{' '.join(words).strip()}`", as_text((action.help or "").replace("%%", "%"))


def commands_page():
    parser = whole_parser()
    commands = parser._subparsers._group_actions[0].choices
    reading = next(group for group in commands["describe"]._action_groups if group.title.startswith("reading"))
    shared = list(flag_rows(reading._group_actions))
    parts = ["# Command reference", f"`wekabridge COMMAND --help` prints the same. {parser.epilog}"]
    for name, command in commands.items():
        own = [row for row in flag_rows(command._actions) if row not in shared]
        summary = f"{command.description[0].upper()}{command.description[1:]}."
        if any(group.title == reading.title for group in command._action_groups):
            summary += " It takes the [reading flags](#reading-flags) too."
        parts += [f"## {name}", f"`{command.usage}`", summary, table(["Argument", "Meaning"], own)]
    explained = "They are worked out from the file where that is evident. See [Reading data](reading.md)."
    return [*parts, "## Reading flags", explained, table(["Flag", "Meaning"], shared)]


folder = Path(sys.argv[1] if len(sys.argv) > 1 else "docs")
for file, page in (("api.md", api_page()), ("commands.md", commands_page())):
    (folder / file).write_text("\n\n".join([page[0], NOTICE, *page[1:]]) + "\n", "utf-8", newline="\n")
