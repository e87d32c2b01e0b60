"""A command's settings: its flags, over the settings file, over the defaults."""

import os
import sys
from argparse import Namespace
from dataclasses import fields

from article_md import storage
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.run.config import FOLDERS, Settings, placed, read_config
from article_md.run.parameters import RunParameters


def read_settings(arguments: Namespace) -> Settings:
    """The current settings, after saying which file they come from."""
    settings = current_settings(arguments)
    if arguments.config:
        print(f"Read the settings in {printable(arguments.config)}", file=sys.stderr)
    return settings


def current_settings(arguments: Namespace) -> Settings:
    names = [field.name for field in fields(RunParameters)]
    flags = {name: getattr(arguments, name) for name in names if name in arguments}
    if arguments.config is None:
        return Settings(flags, FOLDERS)
    if not arguments.config:  # as from a script's unset variable
        raise RunError("--config is empty. Give a file, or --no-config.")
    from_file = read_config(arguments.config)
    folder = os.path.dirname(storage.place(arguments.config))
    return Settings(placed(from_file, folder) | flags, placed(FOLDERS, folder))
