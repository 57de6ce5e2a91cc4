"""The `overfit-tui` command. Each lab's options are derived from its knobs."""

import errno
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

import engine
from engine.errors import InputError
from engine.labs import LABS, find_lab
from engine.labs.common import knobs
from engine.labs.common.knob import Knob

if TYPE_CHECKING:
    from engine.labs.common.lab import Lab

_HELP = """See, understand and prevent overfitting.

With no LAB it opens `train`. DATA is a path or a built-in name: bits, circle, xor, spiral, sine,
vowels. `overfit-tui LAB --help` lists all the options of a lab.
"""
_INTERRUPTED, _READER_GONE = 130, 141  # as a shell reports Ctrl-C, and a pipe that was closed
_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
_CANNOT_PRINT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)


def _fail(message: str) -> NoReturn:
    with suppress(OSError):
        os.write(2, f"Error: {message}\n".encode())
    os._exit(2)  # or Python would try to flush the output again, and print a traceback


class Refusal(click.ClickException):
    exit_code = 2


class Labs(click.Group):
    """Each lab is a command, built only when it is called for."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0].casefold() if args else ""
        ctx.meta["named"] = first in self.list_commands(ctx)
        if ctx.meta["named"]:
            return super().parse_args(ctx, [first, *args[1:]])
        about_all = first in ("--help", "-h", "--version") or (ctx.resilient_parsing and not args)
        near = get_close_matches(first, self.list_commands(ctx), n=1, cutoff=0.8)
        if near and first.isalpha() and not os.path.exists(args[0]):
            raise Refusal(f"There is no file {args[0]!r}. Did you mean the lab {near[0]!r}?")
        return super().parse_args(ctx, args if about_all else ["train", *args])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*LABS, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _lab_command(cmd_name) if cmd_name in LABS else self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = {name: command.get_short_help_str(70) for name, command in self.commands.items()}
        with formatter.section("Labs"):
            formatter.write_dl((LABS | others).items())
        shared = [k for k in vars(knobs).values() if isinstance(k, Knob) and k is not knobs.DATA]
        options = [*(_option("value", knob) for knob in shared), *_output_options()]
        with formatter.section("Options, in the labs that have them"):
            formatter.write_dl(filter(None, (option.get_help_record(ctx) for option in options)))

    def main(self, *args: Any, **options: Any) -> Any:
        if sys.stdout is None:
            _fail("Standard output is closed, so there is nowhere to print.")
        # A closed stream becomes an empty one, so that no file that we open takes its place.
        sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
        sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
        try:
            return super().main(*args, **options)
        except OSError as error:
            if error.errno not in _CANNOT_PRINT:
                raise
            _fail(f"Cannot write to standard output: {error.strerror}.")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os._exit(_READER_GONE)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except InputError as error:
            from tuiapp.drawing.text import plain

            raise Refusal(plain(str(error))) from None


def _option(name: str, knob: Knob, default: object = None) -> click.Option:
    if knob.kind is bool:
        return click.Option([f"--{knob.flag}", name], is_flag=True, default=None, help=knob.help)
    kinds = {int: ["N"], float: ["X"], str: [] if knob.words else ["TEXT"]}[knob.kind]
    shown = knob.write(default)
    return click.Option(
        [f"--{knob.flag}", name],
        multiple=knob.many,
        metavar="|".join([*kinds, *knob.words]) + ",..." * knob.many,
        help=f"{knob.help}  [{shown}]" if shown else knob.help,
        shell_complete=lambda _c, _p, begun: [w for w in knob.words if w.startswith(begun)],
    )


def _output_options() -> list[click.Option]:
    def flag(*names: str, help: str) -> click.Option:
        return click.Option(names, is_flag=True, help=help)

    return [
        flag("--json", "as_json", help="Print the result as JSON"),
        flag("--text", "as_text", help="Print the result as plain text"),
        click.Option(["--csv"], type=_FILE, help="Write the run's main table to this file"),
        click.Option(["--html"], type=_FILE, help="Write the result as one self-contained page"),
        flag("--overwrite", help="Let --csv, --html and --script replace a file"),
        flag("--resume", help="Bring back the lab and the settings that were last open"),
        click.Option(
            ["--at"], metavar="PAGE", help="Open the screen at a place, as the c key writes it"
        ),
        flag("--ascii", help="Send the terminal nothing but ASCII"),
        click.Option(["--theme"], type=click.Choice(["dark", "light"]), help="Colours  [dark]"),
        click.Option(
            ["--threads"],
            type=click.IntRange(min=1),
            metavar="N",
            help="Cores to use; by default up to 4",
        ),
    ]


def _own_output_options(lab: "Lab[Any, Any]") -> Iterator[click.Option]:
    if lab.script:
        about = "Write a script that refits the chosen model and predicts a file"
        yield click.Option(["--script"], type=_FILE, help=about)
    if lab.verdicts:
        verdicts = Knob("fail-on", "", str, words=lab.verdicts, many=True)
        yield click.Option(
            ["--fail-on"],
            multiple=True,
            metavar="VERDICT,...",
            callback=lambda _c, _p, typed: verdicts.read(",".join(typed)),
            help=f"Exit with 3 on any of these verdicts: {', '.join(lab.verdicts)}",
        )


def _lab_command(name: str) -> click.Command:
    lab = find_lab(name)
    defaults = lab.defaults
    declared = defaults.knobs()

    def run(**given: Any) -> None:
        from tuiapp.launch import Output, launch_lab

        typed = {key: given.pop(key) for key in declared}
        changes = {
            key: ",".join(value) if declared[key].many else value  # a list option may be repeated
            for key, value in typed.items()
            if value not in (None, ())
        }
        launch_lab(
            name if click.get_current_context().meta["named"] else None, changes, Output(**given)
        )

    options = [
        click.Argument([key], required=False, type=click.Path(readable=False, allow_dash=True))
        if key == "data"
        else _option(key, knob, getattr(defaults, key))
        for key, knob in declared.items()
    ]
    params: list[click.Parameter] = [*options, *_own_output_options(lab), *_output_options()]
    return _version(click.Command(name, callback=run, params=params, help=LABS[name]))


_version = click.version_option(
    engine.__version__, prog_name="overfit-tui", message="%(prog)s %(version)s"
)


@click.group(
    cls=Labs,
    help=_HELP,
    options_metavar="",
    subcommand_metavar="[LAB] [DATA] [OPTIONS]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@_version
def main() -> None:
    pass


def _only(*names: str) -> list[click.Parameter]:
    shared = ("as_json", "as_text", "overwrite", "ascii", "threads", *names)
    return [option for option in _output_options() if option.name in shared]


@main.command(params=_only("html", "resume", "theme"))
@click.argument("file", required=False, type=click.Path(readable=False))
@click.option("--at", metavar="STEP", help="Open at a step or a section, by number or title")
@click.option("--name", metavar="TEXT", help="Your name, which a graded lesson otherwise asks for")
@click.option("--students", type=_FILE, help="Write the students' copy, without the key, here")
def lesson(file: str | None, name: str | None, students: Path | None, **given: Any) -> None:
    """A two-hour course from the beginning, or an instructor's own lesson.

    --text and --json print the answer key. --html writes your saved answers, to hand in.
    """
    from tuiapp.launch import Output
    from tuiapp.launch_lesson import launch_lesson, write_students_copy

    if students:
        write_students_copy(file, students, Output(**given))
    else:
        launch_lesson(file, Output(**given), name)


@main.command(params=_only())
@click.argument("paths", nargs=-1, metavar="[LESSON.toml] FOLDER", type=click.Path(readable=False))
@click.option("--csv", type=_FILE, help="Write a row for each student to this file")
@click.option("--questions-csv", type=_FILE, help="Write a row for each question to this file")
def grade(paths: tuple[str, ...], questions_csv: Path | None, **given: Any) -> None:
    """Mark a folder of hand-ins, and show the class table.

    With no LESSON.toml, they are marked as the built-in course.
    """
    from tuiapp.launch import Output
    from tuiapp.launch_lesson import launch_grade

    if len(paths) not in (1, 2):
        raise InputError("Name the lesson and one folder, as in: grade week5.toml hand-ins")
    launch_grade(paths[0] if paths[1:] else "", Path(paths[-1]), questions_csv, Output(**given))


# The engine runs its own threads; BLAS would start one for each core of a shared server.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # Apple's, which threadpoolctl cannot limit
gc.set_threshold(50_000)  # or a tenth of the start-up goes on collecting what imports keep
