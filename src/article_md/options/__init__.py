"""Reading and checking the files that options name: a template, site rules and steps."""

import os

from article_md import storage
from article_md.model.errors import BadFileError
from article_md.model.options import (
    TEMPLATES,
    LoadedOptions,
    OptionFile,
    Options,
    built_in_template,
)
from article_md.model.rules import SiteRules
from article_md.model.text import normalise_lines
from article_md.options.steps import load_step

_MAX_BYTES = 64 * 2**20


def load_options(options: Options | LoadedOptions) -> LoadedOptions:
    """The options with their files' content. Raises BadFileError, which names the line."""
    if isinstance(options, LoadedOptions):
        return options
    template = built_in_template(options.template) or _load_template(options.template)
    rules = _load_rules(options.site_rules) if options.site_rules else None
    return LoadedOptions(options, template, rules, list(map(load_step, options.step or ())))


# These two import late, so that a plain conversion loads neither Jinja nor the rules' reader.
def _load_template(path: str | os.PathLike[str]) -> OptionFile:
    from article_md.document.jinja import compile_template

    file = read_option_file(path, f"Give {', '.join(TEMPLATES)} or a Jinja file.")
    compile_template(file)
    return file


def _load_rules(path: str | os.PathLike[str]) -> SiteRules:
    from article_md.options.site_rules import parse_site_rules

    return parse_site_rules(read_option_file(path, "Check the path."))


def read_option_file(path: str | os.PathLike[str], remedy: str) -> OptionFile:
    name = os.fspath(path)
    storage.check_address(name)
    address = storage.place(name)
    try:
        text = storage.at(address).read(address, _MAX_BYTES).decode("utf-8-sig")
    except OSError as error:
        raise BadFileError(f"Cannot read {name}: {storage.reason(error)}. {remedy}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OptionFile(name, "").fault(line, "this is not UTF-8. Save it as UTF-8") from None
    return OptionFile(name, normalise_lines(text))
