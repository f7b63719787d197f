"""Small platforms for the simulator's tests."""

import json


def platform(dsp, cores, memory=1 << 20, **limits):
    """Writes a row of equal cores, after a tile for the ports, and returns its options."""
    description = {
        "version": 1, "name": "row", "clock": 1e6, "io": "edge",
        "mesh": {"width": cores + 1, "height": 1, "per_hop": 3, "per_flit": 1, "flit_bytes": 4,
                 "packet_flits": 8, "header_flits": 1},
        "control": {"configure": 20, "start": 10, "interrupt": 60, "parameter": 15},
        "limits": limits,
        "cores": [{"name": "edge", "kind": "memory", "at": [0, 0]}] + [
            {"name": f"dsp{i}", "kind": "dsp", "at": [i + 1, 0], "memory": memory}
            for i in range(cores)],
    }
    return "--platform", dsp.write("row.json", json.dumps(description))
