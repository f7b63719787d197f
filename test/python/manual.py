"""Reads the manual's pages, and does what they show.

What a fenced block is follows from its first line:

    ```LANGUAGE FILE   a file, which is saved under that name
    ```sh, ```python   commands, which are run
    ```output          what the commands print; each line is part of that
    ```                a synopsis or a diagram
"""

import re
import shlex
import shutil
import sys
from typing import NamedTuple

from harness import DSP_OPT, MPIRUN, ROOT

PAGES = sorted(str(path.relative_to(ROOT)) for path in [ROOT / "README.md",
                                                        *(ROOT / "docs").rglob("*.md")])
FENCED = re.compile(r"^```(\S*) ?(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
BUILD = DSP_OPT.parent.parent

# The checkout is built already, so `make` only looks for its targets; and there is no radio, no
# loudspeaker and no root.
PRELUDE = f"""
set -e -o pipefail
export PATH={shlex.quote(str(DSP_OPT.parent))}:$PATH HOME=$PWD
export PYTHONPATH={shlex.quote(str(BUILD))}/lib/python3/dist-packages
python3() {{ {shlex.quote(sys.executable)} "$@"; }}
make() {{ command make --dry-run -C {shlex.quote(str(ROOT))} "$@" >/dev/null; }}
mpirun() {{ command {shlex.join(MPIRUN)} "$@"; }}
rtl_sdr() {{ cat radio.cu8; }}
aplay() {{ cat >played.wav; }}
sudo() {{ :; }}
"""


class Block(NamedTuple):
    language: str
    file: str
    text: str


def text_of(page):
    return (ROOT / page).read_text()


def blocks_of(page):
    return [Block(*found) for found in FENCED.findall(text_of(page))]


def prose_of(page):
    return FENCED.sub("", text_of(page))


def anchors_of(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The relative ones."""
    prose = re.sub(r"`[^`\n]*`", "code", prose_of(page))
    links = re.findall(r'(?:\]\(|src=")([^)"]+)', prose)
    return [link for link in links if "://" not in link]


def _as_commands(block):
    given = f"<<'END_OF_BLOCK'\n{block.text}END_OF_BLOCK\n"
    if block.file:
        return f"cat >{shlex.quote(block.file)} {given}"
    if block.language == "python":
        return f"python3 - {given}"
    assert block.language in ("sh", "output", ""), f"this needs a file's name:\n{block.text}"
    return block.text if block.language == "sh" else ""


def follow(dsp, page):
    """Goes through a page in one shell, in a folder that looks like a built checkout."""
    shutil.copytree(ROOT / "examples", dsp / "examples", dirs_exist_ok=True)
    for folder in "build", "docs":
        (dsp / folder).mkdir()
    for folder in "bin", "lib":
        (dsp / "build" / folder).symlink_to(BUILD / folder)
    blocks = blocks_of(page)
    script = dsp.write("page.sh", PRELUDE + "".join(map(_as_commands, blocks)))
    outcome = dsp.execute("bash", script)
    for block in blocks:
        for line in block.text.splitlines() if block.language == "output" else ():
            assert line in outcome.stdout + outcome.stderr
