"""The installed command, in a pseudo-terminal."""

import os
import random
import re
import signal

import pytest

from tests.terminal import COMMAND, DOWN, END, LEFT, Terminal, all_end, cpu_seconds, descendants

HOSTILE = "mass [kg],rate [/s],\x1b[2J\x1b]0;owned\x07x,重さ,=cmd|' /C calc'!A0"
LEAVES_SCREEN = b"\x1b[?1049l"


@pytest.fixture
def hostile_file(tmp_path):
    draw = random.Random(0).random
    rows = (f"{draw():.3f},{draw():.3f},{draw():.3f},{draw():.3f},[b]{i % 2}" for i in range(40))
    (path := tmp_path / "[bold] it's.csv").write_text("\n".join([HOSTILE, *rows]))
    return path


def test_the_default_overfits_and_lambda_and_n_answer_their_keys():
    with Terminal() as terminal:
        terminal.wait_for("guided course")
        terminal.wait_for(lambda text: "step 1000 of 1000" in text and "Overfit" in text)
        assert all(pane in terminal.text for pane in ("Error", "Hidden units", "Leave one out"))
        terminal.type("L")
        terminal.wait_for(lambda text: "lambda 0.3" in text and "Fits well" in text)
        terminal.type("N")
        terminal.wait_for(lambda text: "n 480" in text and "/480 =" in text)
        terminal.type("q")
        assert terminal.exit_code() == 0
        assert terminal.modes == terminal.modes_at_start


def test_a_finished_screen_sends_nothing_and_matches_a_full_repaint():
    with Terminal("encoder", "--steps", 300) as terminal:
        terminal.wait_for("step 300 of 300")
        terminal.type(END)  # which clears the tip
        terminal.wait_for_rest()
        patched = [[terminal.screen.buffer[y][x] for x in range(80)] for y in range(24)]
        assert terminal.read(1.2) == b""
        terminal.type("?")
        terminal.wait_for("Words on this")
        terminal.type("?")
        terminal.wait_for(lambda text: "Words on this" not in text)
        terminal.wait_for_rest()
        for y, row in enumerate(patched):
            for x, cell in enumerate(row):
                fresh = terminal.screen.buffer[y][x]
                assert (cell.data, cell.bg) == (fresh.data, fresh.bg)
                assert cell.data == " " or cell.fg == fresh.fg


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_restores_the_terminal_and_leaves_no_process(number):
    with Terminal("--n", 1920, "--steps", 100_000) as terminal:
        terminal.wait_for("Hidden units")
        family = descendants(terminal.process.pid)
        terminal.process.send_signal(number)
        assert terminal.exit_code() == 128 + number
        assert terminal.modes == terminal.modes_at_start
        assert LEAVES_SCREEN in terminal.received
        assert family and all_end(family)


@pytest.mark.parametrize("hangups", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_dropped_line_leaves_no_process(hangups):
    with Terminal(
        "--steps", 100_000, before=lambda: signal.signal(signal.SIGHUP, hangups)
    ) as terminal:
        terminal.wait_for("Hidden units")
        family = [terminal.process.pid, *descendants(terminal.process.pid)]
        terminal.hang_up()
        assert all_end(family)


def test_killing_the_app_or_its_parent_leaves_no_process():
    for victim in (0, 1):
        script = f"sh -c '{COMMAND} --steps 100000; true'; sleep 60"
        with Terminal("-c", script, command="sh") as terminal:
            terminal.wait_for("Hidden units")
            family = descendants(terminal.process.pid)  # the inner shell, the app, its worker
            os.kill(family[victim], signal.SIGKILL)
            assert len(family) >= 3 and all_end(family)


def test_ctrl_c_exits_130_on_the_screen_and_off_it():
    with Terminal("--steps", 100_000) as terminal:
        terminal.wait_for("Hidden units")
        terminal.type("\x03")
        assert terminal.exit_code() == 130
    with Terminal("--steps", 1_000_000, "--json") as terminal:
        terminal.wait_for("train: ")
        terminal.type("\x03")
        assert terminal.exit_code() == 130 and b"Traceback" not in terminal.received


def test_ctrl_z_stops_the_whole_job_and_the_app_rests_once_it_continues():
    with Terminal("--norc", "-i", command="bash", env={"PS1": "ready>"}) as terminal:
        terminal.type(f"sh -c '{COMMAND} coin; true'\r")
        terminal.wait_for("flip 4 of 4")
        terminal.type("\x1a")
        terminal.wait_for("Stopped")
        terminal.screen.reset()
        terminal.type("fg\r")
        terminal.wait_for("flip 4 of 4")
        terminal.wait_for_rest()
        family = descendants(terminal.process.pid)
        before = cpu_seconds(*family)
        assert terminal.read(1.5) == b""
        assert cpu_seconds(*family) - before < 0.4
        terminal.type(LEFT)
        terminal.wait_for("flip 3 of 4")
        terminal.type("q")
        assert all_end(family)


def test_ctrl_z_with_no_shell_to_return_to_does_not_freeze():
    with Terminal("coin") as terminal:
        terminal.wait_for("Predict each flip")
        terminal.type("\x1a")
        terminal.wait_for(lambda _: terminal.received.count(b"\x1b[?1049h") == 2)
        terminal.type("q")
        assert terminal.exit_code() == 0


def test_resuming_piped_data_says_what_it_needs(hostile_file):
    with Terminal("-c", f'cat "$0" | {COMMAND} data -', hostile_file, command="sh") as terminal:
        terminal.wait_for("Columns")
    with Terminal("--resume") as terminal:
        assert terminal.exit_code() == 2 and b"Pipe it in again" in terminal.received
    with Terminal("-c", f'cat "$0" | {COMMAND} --resume', hostile_file, command="sh") as terminal:
        terminal.wait_for("Columns")


def test_a_dead_worker_is_reported_and_restarted():
    with Terminal() as terminal:
        terminal.wait_for("Hidden units")
        os.kill(descendants(terminal.process.pid)[0], signal.SIGKILL)
        terminal.wait_for("restarted")
        terminal.type("N")
        terminal.wait_for("/480 =")


def test_stray_bytes_neither_crash_it_nor_count_as_keys():
    with Terminal() as terminal:
        terminal.wait_for("Hidden units")
        terminal.type(b"\xff\xfe\xc3(\x80\x00" + b"\x1b[M qq" + b"\x1b[M\x20\xe0\xe1")
        terminal.type(b"\x1b[99999999999;1;99999999999u")
        terminal.wait_for_rest()
        terminal.type("N")
        terminal.wait_for("n 480")


@pytest.mark.parametrize(
    ("args", "env"),
    [(["--ascii"], {}), ([], {"TERM": "vt100"}), ([], {"LC_ALL": "", "LC_CTYPE": "", "LANG": "C"})],
)
def test_nothing_but_ascii_is_sent_where_that_is_needed(hostile_file, args, env):
    with Terminal(hostile_file, "--steps", 20, *args, env=env) as terminal:
        terminal.wait_for("Hidden units")
        for key, shown in [("?", "Words on"), ("=", "Settings"), ("m", "encoder"), ("x", "svg")]:
            terminal.type(key)
            terminal.wait_for(shown)
            terminal.type("\x1b")
            terminal.wait_for(lambda text, shown=shown: shown not in text)
        assert terminal.received.isascii()


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"NO_COLOR": "1"}, r"3[0-8]|4[0-8]|9[0-7]|10[0-7]"),
        ({"TERM": "xterm", "COLORTERM": ""}, r"[34]8;[25]"),
        ({"COLORTERM": ""}, r"[34]8;2;\d+;\d+;\d+"),
    ],
)
def test_only_the_colours_that_the_terminal_has_are_sent(env, forbidden):
    with Terminal("--steps", 20, env=env) as terminal:
        terminal.wait_for("Hidden units")
        terminal.type("m")
        terminal.wait_for("encoder")
        codes = re.findall(r"\x1b\[([\d;]*)m", terminal.received.decode(errors="ignore"))
        assert codes and not [c for c in codes if re.search(rf"(^|;)({forbidden})(;|$)", c)]


def test_a_dumb_terminal_gets_text():
    with Terminal("--steps", 20, env={"TERM": "dumb"}) as terminal:
        assert terminal.exit_code() == 0
        assert b"Hidden units" in terminal.received and b"\x1b" not in terminal.received


@pytest.mark.parametrize("lab", ["train", "data"])
def test_hostile_column_names_stay_text(hostile_file, lab):
    with Terminal(lab, hostile_file, "--target", "rate [/s]", size=(140, 40)) as terminal:
        terminal.wait_for("rate [/s]")
        terminal.type("=")
        terminal.wait_for("Settings")
        assert b"\x1b]0;owned" not in terminal.received
        assert terminal.process.poll() is None


def test_bad_input_exits_2_with_the_terminal_restored(hostile_file):
    with Terminal(hostile_file, "--target", "mas [kg]") as terminal:
        assert terminal.exit_code() == 2
        assert b"mass [kg]" in terminal.received and b"Traceback" not in terminal.received
        assert terminal.modes == terminal.modes_at_start


def test_piped_data_opens_on_the_full_screen(hostile_file):
    script = f'cat "$0" | {COMMAND} - --steps 20'
    with Terminal("-c", script, hostile_file, command="sh") as terminal:
        terminal.wait_for("Hidden units")
        terminal.type("n")
        terminal.wait_for("/15 =")


def test_a_small_window_says_what_it_needs_and_recovers():
    with Terminal("--steps", 20, size=(40, 10), env={"COLUMNS": "80", "LINES": "24"}) as terminal:
        terminal.wait_for("needs 60x18")
        terminal.resize(100, 30)
        terminal.wait_for("Hidden units")
        terminal.type(END + LEFT)
        terminal.wait_for("step 19 of 20")


def test_keys_that_arrive_together_or_early_all_count():
    with Terminal("--steps", 20) as terminal:
        terminal.wait_for("quit")
        terminal.type("N=0.25\t\t7\r")
        terminal.wait_for(lambda text: all(s in text for s in ("lambda 0.25", "n 480", "hidden 7")))


def test_the_chosen_line_of_a_menu_shows_without_colour():
    with Terminal("--steps", 20, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Hidden units")
        terminal.type("m" + DOWN)
        terminal.wait_for(lambda text: "▸ capacity" in text and "▸ train" not in text)


def test_a_killed_lab_resumes_with_its_settings():
    with Terminal("encoder", "--steps", 50) as terminal:
        terminal.wait_for("8-3-8")
        terminal.type("h")
        terminal.wait_for("8-2-8")
        terminal.wait_for_rest()
    with Terminal("--resume") as terminal:
        terminal.wait_for(lambda text: "8-2-8" in text and "of 50" in text)


def test_a_killed_lesson_resumes_with_its_answers_and_is_handed_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Terminal("lesson") as terminal:
        terminal.wait_for("enter next")
        terminal.type("\r\r" + DOWN * 3 + "\r")  # Enter alone predicts nothing
        terminal.wait_for("Right: ")
    with Terminal("--resume") as terminal:
        terminal.wait_for("enter next")
        terminal.type("m")
        terminal.wait_for("✓ ")
        terminal.type(END + "\r")
        terminal.wait_for("Your name")
        terminal.type("<i>Student</i>\r")
        assert terminal.exit_code() == 0
    page = (tmp_path / "answers-i-student-i.html").read_text()
    assert "&lt;i&gt;Student&lt;/i&gt;: 1 of" in page and "<svg" in page
