"""The flags that the four jobs share, and what they ask for."""

from collections.abc import Sequence
from contextlib import ExitStack

from vrnn_jax.cli.flags import Flags
from vrnn_jax.documents.rows.headers import TableOptions
from vrnn_jax.documents.rows.tables import Table, open_table
from vrnn_jax.render import writers
from vrnn_jax.results.errors import ConfigError
from vrnn_jax.text.language import checked_language

TABLE_FLAGS = ("columns", "header", "sheet")


def add_table_flags(flags: Flags, table: str) -> None:
    """Adds the flags that say how to read a table. Their help calls it `table`."""
    flags.add("columns", str, None, "The text columns, by name or by position from 1, as in A,B.")
    flags.add("header", str, "auto", f"Whether {table} has a header row.", ("auto", "yes", "no"))
    flags.add("sheet", str, None, f"The sheet, if {table} is an xlsx file.")


def job_flags(usage: str, *more_formats: str, references: bool = False) -> Flags:
    """The flags of every job. With `references`, `--reference` may be repeated."""
    flags = Flags(usage)
    flags.add("input", str, None, "A table of pairs; - for standard input.")
    if references:
        flags.add("reference", list, None, "A right answer, for every row. Repeat it for another.")
    else:
        flags.add("reference", str, None, "Text A for every row of --input.")
    add_table_flags(flags, "--input")
    flags.add("model", str, "best", "best, fast, or a saved model's folder.")
    flags.add("language", str, None, "An ISO 639-1 code, such as de. Default: detected.")
    flags.add("vectors", str, None, "Where the model's word vectors file is now, if it had one.")
    flags.add("output", str, None, "Default: standard output.")
    formats = (*writers.FORMATS, *more_formats)
    flags.add("format", str, None, "Default: from --output's extension, else text.", formats)
    flags.add_folders(data=False, judge=True)
    flags.add_cluster()
    return flags


def chosen(flags: Flags, name: str, choices: Sequence[str]) -> frozenset[str]:
    """The values of a flag that lists some of `choices`."""
    given = getattr(flags, name)
    if given is None:
        return frozenset()
    values = frozenset(value.strip() for value in given.split(","))
    if values - set(choices):
        raise ConfigError(f"unknown --{name}={given}; choose from {', '.join(choices)}")
    return values


def output_format(flags: Flags) -> str:
    return flags.format or _format_of_output(flags) or "text"


def _format_of_output(flags: Flags) -> str | None:
    """To a command that writes no JUnit, .xml is an extension like any other."""
    kind = writers.format_of(flags.output)
    return None if kind == "junit" and kind not in flags.choices("format") else kind


def refuse_mistakes(flags: Flags, for_tables: Sequence[str] = ("reference", *TABLE_FLAGS)) -> None:
    """Raises ConfigError if the shared flags contradict each other.

    `for_tables` are the flags that mean nothing without `--input`.
    """
    for name in for_tables:
        if flags.given(name) and not flags.input:
            raise ConfigError(f"--{name} needs --input")
    checked_language(flags.language)
    kind = output_format(flags)
    if kind in writers.BINARY and flags.output in (None, "-"):
        raise ConfigError(f"--format={kind} needs --output=FILE")
    if _format_of_output(flags) not in (None, "text", kind):
        raise ConfigError(f"--format={kind} contradicts --output={flags.output}")
    if kind not in flags.choices("format"):
        raise ConfigError(f"this command does not write {kind}")
    if flags.coordinator and flags.input == "-":
        raise ConfigError("with --coordinator, every process must read --input from a file")


def table_options(flags: Flags, job: str = "") -> TableOptions:
    columns = None if flags.columns is None else [name.strip() for name in flags.columns.split(",")]
    return TableOptions(columns, flags.header, flags.reference, flags.sheet, job)


def input_table(flags: Flags, closing: ExitStack) -> Table:
    return open_table(flags.input, table_options(flags), closing)
