"""The parallel constraint satisfaction network, with the parameters that reproduce Jekel et al.'s Table B.1."""

import math

import numpy as np
from numba import njit

from .arrays import Floats

CUE_TO_OPTION = 0.01
INHIBITION = -0.2
DECAY = 0.05
ENERGY_STEPS = 1e6
STABLE_UPDATES = 10
MOST_UPDATES = 10_000


@njit(cache=True, inline="always")
def _updated(activation: float, net_input: float) -> float:
    return activation * (1 - DECAY) + net_input * (1 - activation if net_input >= 0 else activation + 1)


def settle(cues: Floats, source: Floats) -> tuple[Floats, Floats]:
    """For each pattern, the options' final activations and the number of updates. `source` holds the cues' weights."""
    patterns, count, options = cues.shape
    activations, updates = np.zeros((patterns, options)), np.zeros(patterns)
    links = np.ascontiguousarray(CUE_TO_OPTION * cues, float)
    _settle(links, source, np.zeros((patterns, count)), np.zeros((patterns, options)), activations, updates)
    return activations, updates


@njit(cache=True, nogil=True)
def _settle(
    all_links: Floats,
    source: Floats,
    all_nodes: Floats,
    supports: Floats,
    activations: Floats,
    updates: Floats,
) -> None:
    """Fills arrays of zeros, one number at a time: making or assigning arrays takes numba seconds to compile."""
    count = activations.shape[1]
    for pattern in range(len(updates)):
        links, nodes = all_links[pattern], all_nodes[pattern]
        active, support = activations[pattern], supports[pattern]
        total = previous = 0.0
        stable = update = 0
        while stable < STABLE_UPDATES and update < MOST_UPDATES:
            harmony = 0.0
            for cue in range(len(nodes)):
                feedback = 0.0
                for option in range(count):
                    feedback += links[cue, option] * active[option]
                nodes[cue] = _updated(nodes[cue], source[cue] + feedback)
                harmony += source[cue] * nodes[cue]
            before, total = total, 0.0
            for option in range(count):
                own = _updated(active[option], support[option] + INHIBITION * (before - active[option]))
                # Balanced evidence is an unstable equilibrium: rounding error must not tip it.
                for other in range(option):
                    if abs(own - active[other]) < 1e-13:
                        own = active[other]
                from_cues = 0.0
                for cue in range(len(nodes)):
                    from_cues += links[cue, option] * nodes[cue]
                harmony += own * (from_cues + INHIBITION * total)
                active[option], support[option] = own, from_cues
                total += own
            level = math.floor(-2 * harmony * ENERGY_STEPS)
            stable = stable + 1 if level == previous else 0
            previous = level
            update += 1
        updates[pattern] = update
