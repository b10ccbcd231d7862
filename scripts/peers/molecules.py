"""Times OpenMM on the systems of the bench/ scenes. Every rate is in atom-steps a second."""

import gzip
import itertools
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray

# In kJ/mol/K.
BOLTZMANN = 0.0083144626
SECONDS = 2.0


def rate_of(context: openmm.Context, warm_up_steps: int) -> float:
    integrator = context.getIntegrator()

    def seconds_for(steps: int) -> float:
        start = time.perf_counter()
        integrator.step(steps)
        # This waits for the card, and copies nothing large.
        context.getState(getEnergy=True)
        return time.perf_counter() - start

    seconds_for(warm_up_steps)
    steps = math.ceil(SECONDS * 50 / seconds_for(50))
    return float(context.getSystem().getNumParticles() * steps / seconds_for(steps))


def context_of(system: openmm.System, integrator: openmm.Integrator, platform: str) -> openmm.Context:
    """Single precision is the default of OpenMM's GPU platforms."""
    return openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform))


def in_cube(side: float, force: openmm.NonbondedForce) -> openmm.System:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*(side * np.eye(3)))
    force.setUseDispersionCorrection(False)
    system.addForce(force)
    return system


def lattice(cells: int, spacing: float, basis: NDArray[np.float64]) -> NDArray[np.float64]:
    corners = spacing * np.array(list(itertools.product(range(cells), repeat=3)), dtype=np.float64)
    return (corners[:, None, :] + basis).reshape(-1, 3)


def melt(cells: int, platform: str) -> float:
    """The Lennard-Jones melt, with reduced units taken as nm, kJ/mol and ps."""
    spacing = (4 / 0.8442) ** (1 / 3)
    positions = lattice(cells, spacing, spacing / 2 * np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]))
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(openmm.NonbondedForce.CutoffPeriodic)
    force.setCutoffDistance(2.5)
    system = in_cube(cells * spacing, force)
    for _ in positions:
        system.addParticle(1.0)
        force.addParticle(0.0, 1.0, 1.0)
    context = context_of(system, openmm.VerletIntegrator(0.005), platform)
    context.setPositions(positions)
    context.setVelocitiesToTemperature(1.44 / BOLTZMANN)
    return rate_of(context, 100)


def water(cells: int, platform: str) -> float:
    """Rigid TIP3P at 0.997 g/cm³ and 300 K, with steps of 2 fs."""
    spacing = (18.015 / 0.997 / 602.214) ** (1 / 3)
    bond = 0.09572
    half_angle = math.radians(104.52 / 2)
    across = bond * math.sin(half_angle)
    along = bond * math.cos(half_angle)
    positions = lattice(cells, spacing, np.array([[0, 0, 0], [across, along, 0], [-across, along, 0]]))
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(openmm.NonbondedForce.PME)
    force.setCutoffDistance(0.9)
    force.setEwaldErrorTolerance(5e-4)
    system = in_cube(cells * spacing, force)
    for oxygen in range(0, len(positions), 3):
        system.addParticle(15.999)
        force.addParticle(-0.834, 0.315075, 0.635968)
        for _ in range(2):
            system.addParticle(1.008)
            force.addParticle(0.417, 1.0, 0.0)
        for first, second, distance in [(0, 1, bond), (0, 2, bond), (1, 2, 2 * across)]:
            system.addConstraint(oxygen + first, oxygen + second, distance)
            force.addException(oxygen + first, oxygen + second, 0.0, 1.0, 0.0)
    # The lattice gives off heat as it melts, which a strong bath takes away.
    integrator = openmm.LangevinMiddleIntegrator(300.0, 20.0, 0.002)
    context = context_of(system, integrator, platform)
    context.setPositions(positions)
    context.setVelocitiesToTemperature(300.0)
    integrator.step(500)
    integrator.setFriction(1.0)
    return rate_of(context, 100)


def serialised(system_file: Path, platform: str) -> float:
    """A system in OpenMM's XML, with integrator.xml and state.xml beside it. Each may end in .gz."""

    def read(name: str) -> Any:
        path = next(system_file.parent.glob(f"{name}.xml*"))
        contents = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return openmm.XmlSerializer.deserialize(contents.decode())

    context = context_of(read("system"), read("integrator"), platform)
    context.setState(read("state"))
    return rate_of(context, 500)
