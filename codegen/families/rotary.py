"""The rotary embedding."""

from codegen.family import Family

FAMILY = Family("rotary")
