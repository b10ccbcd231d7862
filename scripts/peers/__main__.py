"""Times CUB, cuFFT, cuSPARSE and OpenMM beside tensoray, and prints a table for docs/comparisons.md.

Run it as `python3 scripts/peers`. It needs an NVIDIA card that is otherwise idle, `nvcc` from CUDA 12.4 or later, and
`pip install openmm[cuda13]`.
"""

import argparse
import functools
import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import molecules

BACKENDS = ["gpu", "tensor"]


@dataclass
class Comparison:
    work: str
    unit: str
    peer: str
    time_peer: Callable[[], float]
    scene: str
    keys: tuple[str, ...] = ()


@functools.cache
def library_rates() -> dict[str, float]:
    source = Path(__file__).with_name("libraries.cu")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "libraries"
        build = ["nvcc", "-O3", "-std=c++17", "-arch=native", str(source), "-lcufft", "-lcusparse", "-o", str(program)]
        subprocess.run(build, check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
    return {name: float(rate) for name, rate in map(str.split, lines)}


def comparisons(dhfr: Path | None) -> list[Comparison]:
    def library(name: str) -> Callable[[], float]:
        return lambda: library_rates()[name]

    fft = "cuFFT, the convolution alone"
    split = ("model.numbers=split",)
    wide = ("model.radius=64", "world.size=4096")
    found = [
        Comparison("Sum of 2²⁶", "items", "CUB", library("sum"), "bench/sum"),
        Comparison("Scan of 2²⁶", "items", "CUB", library("scan"), "bench/scan"),
        Comparison("Sort of 2²⁶", "keys", "CUB", library("sort"), "bench/sort"),
        Comparison("Sort with values", "pairs", "CUB", library("sort-pairs"), "bench/sort", ("start.pairs=true",)),
        Comparison("Lenia, radius 13, 8192²; `tensor` in f16", "cells", fft, library("lenia"), "bench/lenia13"),
        Comparison("The same in split f16", "cells", fft, library("lenia"), "bench/lenia13", split),
        Comparison("Lenia, radius 64, 4096²", "cells", fft, library("wide-lenia"), "bench/lenia13", wide),
        Comparison("Lenia, radius 10, 256³", "cells", fft, library("volume"), "bench/volume"),
        Comparison("PageRank", "edges", "cuSPARSE, the product alone", library("pagerank"), "bench/pagerank"),
        Comparison("Melt, 2²⁰ atoms", "atoms", "OpenMM", lambda: molecules.melt(64, "CUDA"), "bench/melt"),
        Comparison("Water, 24,000 atoms", "atoms", "OpenMM", lambda: molecules.water(20, "CUDA"), "bench/water"),
        Comparison("Water, 786,432 atoms", "atoms", "OpenMM", lambda: molecules.water(64, "CUDA"), "bench/sea"),
    ]
    if dhfr is not None:
        time_dhfr = functools.partial(molecules.serialised, dhfr, "CUDA")
        found.append(Comparison("DHFR in water, 23,558 atoms", "atoms", "OpenMM", time_dhfr, str(dhfr)))
    return found


def own_rates(program: str, comparison: Comparison) -> list[float]:
    """`bench` fails if a backend's result is wrong."""
    command = [program, "bench", comparison.scene, "--backend", ",".join(BACKENDS), "--seconds", "1", "--json"]
    for key in comparison.keys:
        command += ["--set", key]
    rates = {row["backend"]: row["rate"] for row in json.loads(subprocess.check_output(command))["rows"]}
    return [rates[backend] for backend in BACKENDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tensoray", default="tensoray", help="the program to time")
    parser.add_argument(
        "--dhfr", type=Path, help="system.xml of OpenMM's DHFR benchmark, beside its integrator and state"
    )
    parser.add_argument("--peer", default="", help="time only the peers whose names start with this")
    arguments = parser.parse_args()
    print("| Work | Peer | Its rate | `gpu` against it | `tensor` against it |")
    print("|---|---|--:|--:|--:|")
    for comparison in comparisons(arguments.dhfr):
        if comparison.peer.startswith(arguments.peer):
            peer_rate = comparison.time_peer()
            ratios = [f"{rate / peer_rate:.2f}×" for rate in own_rates(arguments.tensoray, comparison)]
            cells = [comparison.work, comparison.peer, f"{peer_rate / 1e9:.3g} G {comparison.unit}/s", *ratios]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
