"""From a camera's frame to a model's input."""

from codegen.family import Family

FAMILY = Family("image")
