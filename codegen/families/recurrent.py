"""The LSTMs. Their three matrices may each have another element type, so each gets its own product."""

from codegen.family import Family

OPERANDS = {"input": "T", "recurrent": "T", "projection": "HIDDEN"}

FAMILY = Family("recurrent", {"operands": OPERANDS})
