"""foldbook ui"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-p", "--port", type=int, default=5000, help="the port on 127.0.0.1 (default: 5000)")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.ui import serve_ui

    serve_ui(arguments.port)
