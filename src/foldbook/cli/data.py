"""List the studies' data, or download it from its publishers."""

import argparse

_EXAMPLES = """examples:
  foldbook data list
  foldbook data download cervical"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="list the data sets, their sources, and which are downloaded")
    download = actions.add_parser("download", help="download into the folder FOLDBOOK_DATA (default: ./data)")
    download.add_argument("names", nargs="+", metavar="NAME", help="a name from the list, or all")
    download.add_argument(
        "--mirror", metavar="URL", help="download from this copy of a data folder, not from the publishers"
    )


def run(arguments: argparse.Namespace) -> None:
    from rich.console import Console

    from foldbook.workflows.data import download_studies, list_studies

    if arguments.action == "list":
        list_studies(Console())
    else:
        download_studies(arguments.names, Console(), mirror=arguments.mirror)
