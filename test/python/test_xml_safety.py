"""XML never makes dsp-opt read another file, and nothing in it expands."""

import ctypes
import json
import os

import pytest

from dataflow_model import Channel, Graph

GRAPH = Graph({"a": [7]}, [Channel("a", "a", [1], [1], 1)]).xml()
IN_ACTOR = GRAPH.replace("</actor>", "&e;</actor>")
IN_TIME = GRAPH.replace('time="7"', 'time="7&e;"')
IN_OPEN = 0x20


@pytest.fixture
def was_opened(dsp):
    """Writes the file `outside`, and gives a function that tells whether it has been opened."""
    path = dsp.write("outside", '<!ENTITY e "0">')
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(path), IN_OPEN) >= 0
        yield lambda: events.read(4096) is not None


def analyze(dsp, text, status):
    return dsp.tool("analyze", dsp.write("graph.xml", text), "--json", status=status)


def test_opening_would_be_noticed(dsp, was_opened):
    dsp.tool("analyze", "outside", status=1)
    assert was_opened()


@pytest.mark.parametrize("text", [
    '<!DOCTYPE sdf3 SYSTEM "outside">' + GRAPH,
    '<?xml version="1.0" standalone="no"?><!DOCTYPE sdf3 PUBLIC "graphs" "outside">' + GRAPH,
    '<!DOCTYPE sdf3 [<!NOTATION n SYSTEM "outside"><!ENTITY e SYSTEM "outside" NDATA n>]>' + GRAPH,
    '<!DOCTYPE sdf3 [<!ATTLIST sdf3 type (sdf|csdf) #REQUIRED>]>' + GRAPH,
    '<?xml-stylesheet href="outside"?><?oasis-xml-catalog catalog="outside"?>' + GRAPH,
], ids=["system", "public", "unparsed", "no default", "instructions"])
def test_a_file_that_is_only_named_is_passed_over(dsp, was_opened, text):
    assert json.loads(analyze(dsp, text, 0).stdout)["period"] == "7"
    assert not was_opened()


@pytest.mark.parametrize("text, message", [
    ('<!DOCTYPE sdf3 [<!ENTITY e SYSTEM "outside">]>' + IN_ACTOR, "declares an entity"),
    ('<!DOCTYPE sdf3 [<!ENTITY % p SYSTEM "outside">%p;]>' + IN_TIME, "declares an entity"),
    ('<!DOCTYPE sdf3 SYSTEM "outside">' + IN_ACTOR, "'e' not defined"),
    ('<!DOCTYPE sdf3 SYSTEM "outside">' + IN_TIME, "'e' not defined"),
], ids=["general", "parameter", "from a DTD", "from a DTD, in a value"])
def test_an_entity_from_a_file_is_refused(dsp, was_opened, text, message):
    analyze(dsp, text, 1).assert_error(message)
    assert not was_opened()


def test_entities_that_double_are_refused(dsp):
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(60))
    text = f'<!DOCTYPE sdf3 [<!ENTITY e0 "0">{doubling}<!ENTITY e "&e60;">]>{IN_TIME}'
    analyze(dsp, text, 1).assert_error("declares an entity", 1)


def test_the_attributes_of_an_element_are_limited(dsp):
    def with_attributes(count):
        spare = "".join(f" a{n} = ''" for n in range(count))
        return GRAPH.replace("</actor>", f"<x{spare}/></actor>")

    assert json.loads(analyze(dsp, with_attributes(1000), 0).stdout)["period"] == "7"
    analyze(dsp, with_attributes(200000), 1).assert_error("more than 1000 attributes", 5)


def test_a_default_that_every_element_would_repeat_is_refused(dsp):
    text = f'<!DOCTYPE sdf3 [<!ATTLIST x a CDATA "{"0" * 10000}">]>'
    text += GRAPH.replace("</actor>", "<x/>" * 10000 + "</actor>")
    analyze(dsp, text, 1).assert_error("declares a default for an attribute", 1)
