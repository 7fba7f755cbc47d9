"""Starts the `dynmsg` program that the wheel holds. It does not import the package, to be quick."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "dynmsg", "dynmsg-program")
    os.execv(program, [program, *sys.argv[1:]])
