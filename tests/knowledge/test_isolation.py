import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from citewell_knowledge.errors import PassingFault, UnreadableDocument
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.isolation import IsolatedParser
from citewell_knowledge.parsers.options import MEGABYTE, Limits, ParseOptions
from support.pdfs import lines, save, text, writer
from support.waiting import wait_for

OPTIONS = ParseOptions()


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return save(tmp_path_factory.mktemp("short"), text(60, 300, "Slack water at noon."))


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    page = lines(60, 100, ["Slack water at noon."] * 40)
    return save(tmp_path_factory.mktemp("long"), writer(*[page] * 1000))


@pytest.fixture
def parser():
    with IsolatedParser(processes=2) as parser:
        yield parser


@pytest.fixture
def children():
    """The processes that this test has started."""
    before = set(psutil.Process().children())
    return lambda: [child for child in psutil.Process().children() if child not in before]


def test_one_warm_child_serves_files_and_refusals_until_closed(parser, short, children):
    assert not children()
    assert parser.parse(short, "a.pdf", OPTIONS) == parse(short, "a.pdf", OPTIONS)
    (child,) = children()
    with pytest.raises(UnreadableDocument, match="could not be parsed"):
        parser.parse(short, "a.png", OPTIONS)
    with pytest.raises(FileNotFoundError):
        parser.parse(short.with_name("gone"), "a.pdf", OPTIONS)
    assert children() == [child]
    parser.close()
    assert not children()


@pytest.mark.parametrize(
    ("mishap", "limits", "reason"),
    [
        (psutil.Process.kill, Limits(), "parser crashed"),
        (psutil.Process.suspend, Limits(stall_seconds=1), "no progress for 1 seconds"),
        (psutil.Process.is_running, Limits(memory_bytes=MEGABYTE), "more memory"),
    ],
)
def test_a_mishap_fails_that_file_only(parser, short, long, children, mishap, limits, reason):
    with pytest.raises(UnreadableDocument, match=reason):
        parser.parse(long, "a.pdf", ParseOptions(limits=limits), lambda _: mishap(*children()))
    assert not children()
    assert parser.parse(short, "a.pdf", OPTIONS).blocks


def test_a_child_that_died_while_idle_costs_no_file(parser, short, children):
    parser.parse(short, "a.pdf", OPTIONS)
    (child,) = children()
    child.kill()
    wait_for(lambda: child.status() == psutil.STATUS_ZOMBIE and child.num_threads() == 1)
    assert parser.parse(short, "a.pdf", OPTIONS).blocks


def test_progress_arrives_and_raising_in_it_stops_the_work(parser, long, children):
    def cancel_once_begun(fraction):
        if fraction > 0:
            raise LookupError

    with pytest.raises(LookupError):
        parser.parse(long, "a.pdf", OPTIONS, cancel_once_begun)
    assert not children()


def test_closing_during_a_parse_is_not_the_files_fault(parser, long):
    with pytest.raises(PassingFault):
        parser.parse(long, "a.pdf", OPTIONS, lambda _: parser.close())


def test_threads_share_a_bounded_number_of_children(parser, tmp_path, children):
    def parse_own(number):
        (path := tmp_path / str(number)).write_text(f"Note {number}")
        return parser.parse(path, "a.txt", OPTIONS).blocks[0].text

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(parse_own, range(24))) == [f"Note {n}" for n in range(24)]
    assert len(children()) <= 2


def test_an_idle_child_ends(short, children):
    with IsolatedParser(idle_seconds=0.05) as parser:
        parser.parse(short, "a.pdf", OPTIONS)
        wait_for(lambda: not children())
        assert parser.parse(short, "a.pdf", OPTIONS).blocks


def test_the_child_of_a_daemonic_worker_ends_with_it(short):
    script = """
import multiprocessing, os, pathlib, sys, psutil
from citewell_knowledge.parsers.isolation import IsolatedParser, ParseOptions
multiprocessing.current_process().daemon = True
IsolatedParser().parse(pathlib.Path(sys.argv[1]), "a.pdf", ParseOptions())
print(psutil.Process().children()[0].pid, flush=True)
sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, short], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as worker:
        child = psutil.Process(int(worker.stdout.readline()))
        worker.kill()

    def ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(ended)
