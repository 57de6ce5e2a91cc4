"""Someone at the real app, without a terminal. Labs run in this process, and nothing plays."""

import asyncio
import pickle
from itertools import islice

from rich.cells import cell_len
from textual.events import Key
from textual.keys import _character_to_key

from engine.errors import InputError
from engine.labs import find_lab
from tuiapp.app import OverfitApp
from tuiapp.drawing.chart import Chart
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain
from tuiapp.lessons.course import Course
from tuiapp.saving.state import Store
from tuiapp.screens.lab import LabScreen
from tuiapp.screens.lesson import LessonScreen
from tuiapp.session import Session
from tuiapp.widgets.screenshot import screen_lines
from tuiapp.worker import Update


def to_the_end(lab, settings):
    return find_lab(lab).finish(settings)


class InstantWorker:
    def __init__(self, compute=to_the_end):
        self.ticket, self.asked, self.compute = 0, None, compute

    def ask(self, lab, settings):
        self.ticket, self.asked = self.ticket + 1, (lab, settings)
        return self.ticket

    def listen(self, deliver):
        pass

    def answer(self):
        asked, self.asked = self.asked, None
        try:
            return Update(self.ticket, pickle.loads(pickle.dumps(self.compute(*asked))), True)
        except InputError as error:
            return Update(self.ticket, finished=True, refusal=str(error))


class StillLab(LabScreen):
    is_playing = False


class StillLesson(LessonScreen):
    is_playing = False


class User:
    def __init__(self, screen, size):
        self.screen, self.session, self.app = screen, screen.session, OverfitApp(screen)
        self._runner, self._jobs = asyncio.Runner(), asyncio.Queue()
        self._serving = self._runner.get_loop().create_task(self._serve(size))
        self.do(lambda: None)

    @classmethod
    def at_lab(cls, lab, size=(80, 24), at="", look=None, compute=to_the_end, **settings):
        session = Session(InstantWorker(compute), lab, find_lab(lab).defaults.changed(settings), at)
        return cls(StillLab(session, look or Look(), Store()), size)

    @classmethod
    def at_lesson(cls, lesson, resume=False, index=None, size=(80, 24), compute=to_the_end):
        course = Course(lesson, InstantWorker(compute), store := Store(), resume, index)
        return cls(StillLesson(course, Look(), store), size)

    @staticmethod
    def first_snapshots(lab, settings):
        return list(islice(find_lab(lab).run(settings), 3))[-1]

    @property
    def run(self):
        return self.session.experiment.run

    @property
    def settings(self):
        return self.session.experiment.settings

    @property
    def at(self):
        return self.session.viewpoint.playback.at

    @property
    def panes(self):
        return self.screen.page.panes

    @property
    def overflowing(self):
        """The lines that are wider than their pane, and the charts that are taller."""
        found = []
        for view in self.panes:
            picture, room = view.picture, view.scrollable_content_region
            lines = [*picture.header, *picture.lines[:200]]
            found += [plain(line) for line in lines if cell_len(plain(line).rstrip()) > room.width]
            if isinstance(picture.lines, Chart) and len(lines) > room.height:
                found.append(plain(picture.title))
        return found

    @property
    def text(self):
        """What the uppermost screen shows."""
        return self.do(lambda: "\n".join(map(plain, screen_lines(self.app.screen))), settle=False)

    @property
    def sentence(self):
        return plain(self.screen.sentence(78))

    def press(self, *keys):
        """Press keys in turn, and finish each run that they ask for. Returns the screen's text."""
        for key in keys:
            self.type_ahead(key)
        return self.text

    def type_ahead(self, *keys):
        """Keys that all arrive before the app has answered any."""
        events = [Key(_character_to_key(k), k) if len(k) == 1 else Key(k, None) for k in keys]
        self.do(lambda: [self.app.post_message(event) for event in events])

    def choose(self, search):
        """Run the command that the palette finds first."""
        self.press(":")
        self.type_ahead(*search)
        self.do(self._workers_finish)
        self.press("enter")
        self.do(lambda: self.pilot.pause(0.1))  # it holds back updates as it closes
        return self.text

    def hand_in(self):
        self.type_ahead("m")
        self.type_ahead("end", "enter")
        self.type_ahead("enter")
        self.do(self._workers_finish)

    def click(self, target, right_by=0):
        """Click a cell, or the first place where some text is shown."""
        if isinstance(target, str):
            y, line = next((y, row) for y, row in enumerate(self.text.split("\n")) if target in row)
            target = line.index(target) + right_by, y
        self.do(lambda: self.pilot.click(offset=target))
        return self.text

    def drag(self, start, end):
        self.do(lambda: self.pilot.mouse_down(offset=start))
        self.do(lambda: self.pilot.mouse_up(offset=end))

    def resize(self, width, height):
        self.do(lambda: self.pilot.resize_terminal(width, height))
        return self.text

    def act(self, change):
        """Change the session in a way that would take many keys."""

        async def acting():
            async with self.screen.acting():
                change()

        self.do(acting)
        return self.text

    def go(self, **places):
        return self.act(lambda: self.session.viewpoint.playback.go(places))

    def change(self, **settings):
        return self.act(lambda: self.session.experiment.change(settings))

    def receive(self, run):
        update = Update(self.session.worker.ticket, run, finished=run.progress == 1)
        self.do(lambda: self.app.post_message(self.app.Updated(update)))
        return self.act(lambda: None)

    def do(self, job, settle=True):
        """Call this within the app, and wait until the app has caught up."""

        async def hand_over():
            done = asyncio.get_running_loop().create_future()
            self._jobs.put_nowait((job, settle, done))
            await asyncio.wait([done, self._serving], return_when=asyncio.FIRST_COMPLETED)
            return done.result() if done.done() else self._serving.result()

        return None if self._serving.done() else self._runner.run(hand_over())

    def close(self):
        if not self._serving.done():
            self.do(None)
        self._runner.close()

    async def _serve(self, size):
        async with self.app.run_test(size=size) as self.pilot:
            while self.app.return_code is None:
                job, settle, done = await self._jobs.get()
                if job is None:
                    break
                result = job()
                if asyncio.iscoroutine(result):
                    result = await result
                if settle:
                    await self._settle()
                if self.app.return_code is None:
                    done.set_result(result)

    async def _workers_finish(self):
        while any(not worker.is_finished for worker in self.app.workers):
            await asyncio.sleep(0.01)

    async def _settle(self):
        """Textual lays out, then resizes, then scrolls, each in a turn of its own."""
        turns = 0
        while turns < 4 and self.app.return_code is None:
            await self.pilot.pause(0)
            turns += 1
            while self.app.input_queue and self.app.return_code is None:
                await asyncio.sleep(0)
                turns = 0
            if self.session.worker.asked:
                self.app.post_message(self.app.Updated(self.session.worker.answer()))
                turns = 0
