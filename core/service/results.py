# ruff: noqa: F403
"""What the service returns, and the words that it accepts, for front doors. Most results are what `--json` prints.

Packs, search and get are in `recall.results`, which the warm path can afford to import.
"""

from compound_memory.core.agents.results import *
from compound_memory.core.candidates.results import *
from compound_memory.core.checks.results import *
from compound_memory.core.entries.results import *
from compound_memory.core.evidence.results import *
from compound_memory.core.history.results import *
from compound_memory.core.llm.results import *
from compound_memory.core.maintenance.results import *
from compound_memory.core.outputs.results import *
from compound_memory.core.store.results import *
from compound_memory.core.text.scope import Scope as Scope
from compound_memory.core.text.scope import ScopeChange as ScopeChange
