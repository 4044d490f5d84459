"""A typed client for pyrite, the Ironic simulator. It needs only the standard library."""

from pyrite_ironic.errors import PyriteError, Refused, TimedOut
from pyrite_ironic.launch import Cluster, simulator, up
from pyrite_ironic.world import AddedRule, World

__all__ = ["AddedRule", "Cluster", "PyriteError", "Refused", "TimedOut", "World", "simulator", "up"]
