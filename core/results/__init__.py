# ruff: noqa: F403
"""What the service returns, and the words that it accepts. Most results are what `--json` prints.

Packs, search and get are in `recall.results`, which the warm path can afford to import.
"""

from compound_memory.core.results.candidates import *
from compound_memory.core.results.effects import *
from compound_memory.core.results.extractor import *
from compound_memory.core.results.health import *
from compound_memory.core.results.memory import *
from compound_memory.core.results.operations import *
from compound_memory.core.results.triage import *
from compound_memory.core.results.usage import *
from compound_memory.core.text.scope import Scope as Scope
from compound_memory.core.text.scope import ScopeChange as ScopeChange
