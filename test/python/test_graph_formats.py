"""Reading SDF3 XML as files have it, and writing SDF3 and dot."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from dataflow_model import Channel, Graph, random_graph

# a fires once and b three times, one after the other: 4 + (2 + 2 + 5).
GRAPH = """<sdf3 type="sdf"><applicationGraph><sdf name="g">
<actor name="a" type=""><port name="o" type="out" rate="6"/><port name="i" type="in" rate="1"/>
</actor>
<actor name="b"><port name="i" type="in" rate="2*3,0"/><port name="o" type="out" rate="0,0,1"/>
<port name="in_x" type="out" rate="3*1"/><port name="y" type="in" rate="1,1,1"/></actor>
<channel name="ab" srcActor="a" srcPort="o" dstActor="b" dstPort="i" size="0"/>
<channel name="ba" srcActor="b" srcPort="o" dstActor="a" dstPort="i" initialTokens="1"/>
<channel name="bb" srcActor="b" srcPort="in_x" dstActor="b" dstPort="y" initialTokens="1"/>
</sdf><sdfProperties>
<actorProperties actor="a"><processor type="p" default="true"><executionTime time="4"/></processor>
</actorProperties>
<actorProperties actor="b"><processor type="p"><executionTime time="2*2,5"/></processor>
</actorProperties>
</sdfProperties></applicationGraph></sdf3>
"""
PROCESSOR = '<processor type="p" default="true">'


def report_on(dsp, text, name="graph.xml"):
    return json.loads(dsp.tool("analyze", dsp.write(name, text), "--json").stdout)


@pytest.mark.parametrize("old, new", [
    ("", ""),
    ('"', "'"),
    ("\n", "\r\n"),
    ("<sdf3", '\ufeff<?xml version="1.0"?><!-- note --><sdf3 xmlns="urn:sdf3"'),
    ("<sdf3", '<!DOCTYPE sdf3 SYSTEM "absent.dtd"><sdf3'),
    ("sdfProperties", "csdfProperties"),
    ('"a"', '"0x7f83 &amp; &#233;"'),
    ("</actor>", '<port name="spare" type="in" rate="7,7" colour="red"/></actor>'),
    ("2*3,0", " 3, 1 * 3.0 ,0*9,0 "),
    (PROCESSOR, f'{PROCESSOR}<executionTime time="99"/></processor>{PROCESSOR}'),
    ('"4"/></processor>', '"4"/></processor><processor><executionTime time="99"/></processor>'),
], ids=range(11))
def test_spellings(dsp, old, new):
    assert report_on(dsp, GRAPH.replace(old, new), "GRAPH.XML")["period"] == "13"


def test_a_list_longer_than_libxml2_allows_by_default(dsp):
    assert report_on(dsp, GRAPH.replace("2*3,0", "3," + " " * 11_000_000 + "3,0"))["period"] == "13"


def test_a_missing_time_is_zero_with_a_warning(dsp):
    dsp.write("graph.xml", GRAPH.replace('<executionTime time="4"/>', ""))
    outcome = dsp.tool("analyze", "graph.xml", "--json")
    assert json.loads(outcome.stdout)["period"] == "9"
    assert "'a' has no execution time" in outcome.diagnostics("warning")[0].message


@pytest.mark.parametrize("old, new, line, message", [
    (GRAPH, "", 1, "empty"),
    ("</sdf>", "", 14, "cannot read the XML"),
    ("applicationGraph", "architectureGraph", 1, "not an SDF3 graph"),
    ("<sdf3", '<!DOCTYPE sdf3 [<!ENTITY six "6">]><sdf3', 1, "declares an entity"),
    ("<sdfProperties>", "<x>" * 300, 9, "nested more than"),
    ('name="b"', 'name="a"', 4, "two actors called 'a'"),
    ('name="y"', 'name="i"', 5, "two ports called 'i'"),
    ('dstActor="a"', 'dstActor="c"', 7, "no actor 'c'"),
    ('actor="b"', 'actor="c"', 12, "no actor 'c'"),
    ('dstPort="y"', 'dstPort="z"', 8, "'b' has no port 'z'"),
    ('dstPort="y"', 'dstPort="o"', 8, "needs a port of type 'in'"),
    ('dstPort="y"', 'dstPort="i"', 8, "second to end at port 'i'"),
    (' srcPort="in_x"', "", 8, "needs the attribute 'srcPort'"),
    ('rate="6"', 'rate="-6"', 2, "negative"),
    ('rate="6"', 'rate="6,"', 2, "number is missing"),
    ('time="4"', 'time="4.5"', 10, "only whole numbers"),
    ('rate="6"', f'rate="{2**64}"', 2, "overflows"),
    ('rate="6"', f'rate="{2**40}*{2**40}"', 2, "overflow"),
    ('initialTokens="1"', 'initialTokens="1,2"', 7, "not one whole number"),
    ("2*2,5", "2,5", 12, "'b' has 2 phases, but the list on line 4 has 3"),
    ('<channel name="ab" srcActor="a"', "\n" * 70000 + '<channel srcActor="c"', 70006, "no actor"),
], ids=range(21))
def test_errors_name_the_line(dsp, old, new, line, message):
    dsp.write("graph.xml", GRAPH.replace(old, new))
    dsp.tool("analyze", "graph.xml", status=1).assert_error(message, line)


@pytest.mark.parametrize("arguments, status, message", [
    ("run graph.xml -o out.npy", 1, "has no code"),
    ("build graph.xml -o out.o", 1, "has no code"),
    ("graph.xml --emit=ast", 1, "has no code"),
    ("graph.xml --json", 2, "goes with 'analyze'"),
    ("analyze graph.xml --emit=dot", 2, "does not go with 'analyze'"),
])
def test_commands_that_do_not_apply(dsp, arguments, status, message):
    dsp.write("graph.xml", GRAPH)
    dsp.tool(*arguments.split(), status=status).assert_error(message)


def spelled_out(text):
    runs = [run.rpartition("*") for run in text.replace(";", ",").split(",")]
    return [int(value) for count, _, value in runs for _ in range(int(count or 1))]


@pytest.mark.parametrize("seed", range(6))
def test_export_holds_the_same_graph(dsp, seed):
    graph, _ = random_graph(seed)
    text = dsp.emit(dsp.write("graph.xml", graph.xml()), "sdf3")
    root = ElementTree.fromstring(text)
    rates = {(actor.get("name"), port.get("name")): spelled_out(port.get("rate"))
             for actor in root.iter("actor") for port in actor}
    assert graph.channels == [
        (c.get("srcActor"), c.get("dstActor"), rates[c.get("srcActor"), c.get("srcPort")],
         rates[c.get("dstActor"), c.get("dstPort")], int(c.get("initialTokens")))
        for c in root.iter("channel")]
    assert graph.times == {each.get("actor"): spelled_out(each[0][0].get("time"))
                           for each in root.iter("actorProperties")}
    assert dsp.emit(dsp.write("again.xml", text), "sdf3") == text


def test_names_stay_text(dsp):
    name = 'a"]; \\N <b>&amp; é'
    graph = Graph({name: [1, 1, 2], "node": [2]}, [Channel(name, "node", [3, 3, 0], [2], 5)])
    path = dsp.write("graph.xml", graph.xml())
    report = report_on(dsp, dsp.emit(path, "sdf3"), "again.xml")
    assert report["repetitions"] == {name: 1, "node": 3}
    picture = dsp.write("graph.dot", dsp.emit(path, "dot"))
    if not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    drawn = ElementTree.fromstring(dsp.execute("dot", "-Tsvg", picture).stdout)
    assert {name, "node", "[2*3,0]", "2", "5 tokens"} <= {e.text for e in drawn.iter()}
