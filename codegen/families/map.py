"""The unary and broadcast maps: each operator is an expression of its inputs a, b and c.

A row has the name of its operator, followed by the kind if it has several. Rows in lower case are helpers
that the host asks for by name. Each table is one program, so that cheap functions do not pay for the
registers of the costly ones.
"""

from codegen.families.prelude import TYPES
from codegen.family import Family

COMPARISONS = {
    "Comparison.equal": "a == b",
    "Comparison.not_equal": "a != b",
    "Comparison.greater": "a > b",
    "Comparison.greater_equal": "a >= b",
    "Comparison.less": "a < b",
    "Comparison.less_equal": "a <= b",
}

# Of float4s.
ARITHMETIC = {
    "Abs": "fabs(a)",
    "Activation.abs": "fabs(a)",
    "Activation.bounded_relu": "activate4(params.range, a)",
    "Activation.hard_swish": "gated(a, clamp(a + 3.0f, 0.0f, 6.0f) * (1.0f / 6.0f))",
    "Activation.leaky_relu": "a < 0.0f ? params.alpha * a : a",
    "Activation.linear": "fma((float4)params.alpha, a, (float4)params.bias)",
    "Activation.relu": "a < 0.0f ? (float4)0.0f : a",
    "Activation.sqrt": "sqrt(a)",
    "Activation.square": "a * a",
    "Add": "a + b",
    "BatchNormalization": "fma(a, b, c)",
    "Div": "a / b",
    "Floor": "floor(a)",
    "FloorDiv": "floor(exact_quotient(a, b))",
    "Maximum": "(a < b) | isnan(b) ? b : a",
    "Minimum": "(b < a) | isnan(b) ? b : a",
    "Mul": "a * b",
    "Neg": "-a",
    "Prelu": "a < 0.0f ? a * b : a",
    "Round": "rint(a)",
    "Rsqrt": "rsqrt(a)",
    "Sign": "fabs(a) > 0.0f ? copysign((float4)1.0f, a) : a",
    "Sqrt": "sqrt(a)",
    "SquaredDifference": "(a - b) * (a - b)",
    "Sub": "a - b",
    "identity": "a",
    "sum_of_8_bits": "convert_float4(small_to_int4(a) * sum.left + small_to_int4(b) * sum.right) * sum.scale",
    "sum_of_16_bits": "convert_float4(widen(a) * (long)sum.left + widen(b) * (long)sum.right) * sum.scale",
    "truncate": "trunc(a)",
    "wrap": "a - params.alpha * floor((a - params.bias) * params.beta)",
} | {name: f"convert_float4(-({test}))" for name, test in COMPARISONS.items()}

# Of float4s.
EXPONENTIAL = {
    "Activation.elu": "a < 0.0f ? params.alpha * expm1(a) : a",
    "Activation.gelu_tanh": "gated(a, sigmoid(M_2_SQRTPI_F * M_SQRT2_F * (a + 0.044715f * a * a * a)))",
    "Activation.sigmoid": "sigmoid(a)",
    "Activation.silu": "gated(a, sigmoid(a))",
    "Activation.softplus": "fmax(a, 0.0f) + log1p(exp(-fabs(a)))",
    "Activation.tanh": "params.alpha * saturating_tanh(params.beta * a)",
    "Exp": "exp(a)",
    "Log": "log(a)",
}

# Of float4s.
COSTLY = {
    "Activation.gelu": "gated(a, 0.5f * erfc(-M_SQRT1_2_F * a))",
    "Cos": "lanewise_cos(a)",
    "Erf": "erf(a)",
    "Pow": "pow(a, b)",
    "Sin": "lanewise_sin(a)",
}

# Of float4s. Models seldom use these, so chains do without them.
RARE = {
    "MathFunction.tan": "lanewise_tan(a)",
    "Remainder": "floor_remainder(a, b)",
    "Remainder.truncate": "fmod(a, b)",
} | {
    f"MathFunction.{name}": f"{name}(a)"
    for name in ("ceil", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh", "log1p", "expm1")
}

# Of longs. A result wraps to the output's type, so what may overflow is computed without a sign.
INTEGER = {
    "Abs": "abs(a)",
    "Add": "(ulong)a + b",
    "Bitwise.bit_and": "a & b",
    "Bitwise.bit_or": "a | b",
    "Bitwise.bit_xor": "a ^ b",
    "Bitwise.shift_left": "(ulong)b > 63 ? 0 : (ulong)a << b",
    "Bitwise.shift_right": "a >> min((ulong)b, 63UL)",
    "Div": "floor_quotient(a, b)",
    "Div.truncate": "truncated_quotient(a, b)",
    "Fill": "pattern",
    "FloorDiv": "floor_quotient(a, b)",
    "LogicalAnd": "a && b",
    "LogicalNot": "!a",
    "LogicalOr": "a || b",
    "Maximum": "max(a, b)",
    "Minimum": "min(a, b)",
    "Mul": "(ulong)a * b",
    "Neg": "-(ulong)a",
    "Pow": "integer_power(a, b)",
    "Remainder": "b == 0 ? 0 : a - (ulong)floor_quotient(a, b) * b",
    "Remainder.truncate": "b == 0 ? 0 : a - (ulong)truncated_quotient(a, b) * b",
    "Select": "a ? b : c",
    "Sign": "clamp(a, -1L, 1L)",
    "SquaredDifference": "((ulong)a - b) * ((ulong)a - b)",
    "Sub": "(ulong)a - b",
    "identity": "a",
    "is_not_zero": "a != 0",
    "saturate": "convert_int_sat(a)",
} | COMPARISONS

TABLES = {
    "arithmetic": ARITHMETIC,
    "exponential": EXPONENTIAL,
    "costly": COSTLY,
    "rare": RARE,
    "integer": INTEGER,
}

# The variables of parts/links.cl.j2.
LINKS = {"chain": ARITHMETIC | EXPONENTIAL | COSTLY, "cheap_links": len(ARITHMETIC)}

FAMILY = Family(
    "map",
    {"tables": TABLES, "types": TYPES, **LINKS},
    lists={name: list(rows) for name, rows in TABLES.items()},
)
