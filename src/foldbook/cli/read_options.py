"""The options of every command that reads a table."""

import argparse
import json
from dataclasses import asdict, fields

from foldbook.data.parsing.options import DATE_ORDERS, ReadOptions

_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", "These are usually detected. Set one if a message asks for it.")
    group.add_argument(
        "--sep", metavar="CHARACTER", help="the separator: one character, or tab, comma, semicolon, pipe or space"
    )
    group.add_argument(
        "--header",
        type=str.lower,
        choices=_ANSWERS,
        metavar="true|false",
        help="whether the first row holds the column names",
    )
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1252 or cp932 (default: UTF-8)")
    group.add_argument("--decimal", metavar="point|comma", help="the decimal mark in 1,234 or 1.234")
    group.add_argument("--date-order", choices=DATE_ORDERS, help="the order of day, month and year in 01/02/2024")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet: its name, or its position from 1")
    group.add_argument("--skip", type=int, metavar="LINES", help="the number of lines above the table")
    group.add_argument("--missing", action="append", metavar="VALUE", help="a code for missing values; can be repeated")
    group.add_argument(
        "--missing-in",
        action="append",
        metavar="COLUMN:VALUE",
        help="a code for missing values in one column; can be repeated",
    )
    group.add_argument(
        "--text", action="append", metavar="COLUMN", help="keep this column exactly as written; can be repeated"
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    given = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    given["header"] = _ANSWERS.get(arguments.header)
    return ReadOptions(**given)


def as_settings(options: ReadOptions) -> list[str]:
    """The options that were given, as training takes them."""
    given = {name: value for name, value in asdict(options).items() if value not in (None, ())}
    return [f"dataset.read.{name}={json.dumps(value, ensure_ascii=False)}" for name, value in given.items()]
