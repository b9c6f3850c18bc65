"""The parts of plasTeX that are used: its tokenizer, its scopes and its macros.

Its document builder is not. That imports Python modules that a paper names, starts `kpsewhich` and opens any file.
"""

import logging
from importlib import import_module
from typing import Any

# Importing plasTeX would make every later logger print to the terminal.
_logger_class = logging.getLoggerClass()
_plastex: Any = import_module("plasTeX")
Scopes: Any = import_module("plasTeX.Context").Context
Tokenizer: Any = import_module("plasTeX.Tokenizer").Tokenizer
_plastex.Logging.disableLogging()
logging.setLoggerClass(_logger_class)

Definition: Any = _plastex.Definition
NewCommand: Any = _plastex.NewCommand
substituted: Any = _plastex.expandDef
