#pragma once

// Converters write formulas, and each step of one adds a layer: `select(x > 0, x, alpha * exp(x))`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/import/common/graph_builder.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail::onnx {

class Term;
class Terms;

/// Where new layers go, and the name that they take.
struct Site {
  GraphBuilder& builder;
  std::string name;

  /// `hints` are the shapes to go by if the layer cannot take its example shapes. See `Inference`.
  Terms add(Operation operation, const Terms& inputs, std::vector<OutputType> types = {},
            Infos hints = {}) const;
  Term constant(AnyTensor tensor) const;
  Term scalar(double value, DataType type) const;
  /// A constant list of int64.
  Term list(const std::vector<Index>& values) const;
};

/// A value of the graph that is being built. `Term{}` is one that is left out.
class Term {
 public:
  Term() = default;
  Term(const Site& site, Value value) : site_(&site), value_(value) {}

  explicit operator bool() const { return static_cast<bool>(value_); }
  const Site& site() const { return *site_; }
  Value value() const { return value_; }
  const Layer& layer() const { return site_->builder.graph().layer(value_.layer); }

  TensorInfo info() const { return site_->builder.graph().info(value_); }
  DataType type() const { return info().type; }
  int rank() const { return shape().rank(); }
  /// It is only an example, unless `has_fixed_shape`.
  Shape shape() const { return info().shape; }

  bool has_fixed_shape() const { return site_->builder.has_fixed_shape(value_); }
  bool is_constant() const { return site_->builder.is_constant(value_); }
  /// Whether it follows from constants alone, and so can be packed.
  bool is_fixed() const { return site_->builder.is_fixed(value_) && has_fixed_shape(); }

  /// The value of a constant that has one element.
  std::optional<double> scalar() const {
    if (!is_constant() || shape().size() != 1) return std::nullopt;
    return load_element<double>(layer().view(), 0);
  }

  /// Counts from the front an axis that may count from the back.
  int axis(int axis) const { return Checker{"the tensor"}.axis(axis, rank()); }

  /// A scalar constant of the same type.
  Term like(double value) const { return site_->scalar(value, type()); }

  /// Adds a layer that reads this and then the others, and returns its first output.
  Term apply(Operation operation) const;
  Term apply(Operation operation, const Terms& others, const OutputType& type = {}) const;

 private:
  const Site* site_ = nullptr;
  Value value_{};
};

/// A list that one term converts to.
class Terms : public std::vector<Term> {
 public:
  Terms() = default;
  Terms(std::initializer_list<Term> terms) : vector(terms) {}
  Terms(const Term& term) : vector{term} {}

  /// Those from a position on.
  Terms from(std::size_t first) const {
    Terms rest;
    rest.assign(begin() + static_cast<Index>(std::min(first, size())), end());
    return rest;
  }

  Terms then(const Terms& others) const {
    Terms both = *this;
    both.insert(both.end(), others.begin(), others.end());
    return both;
  }

  std::vector<Value> values() const {
    std::vector<Value> found;
    for (const Term& term : *this) found.push_back(term.value());
    return found;
  }

  static Terms of(const Site& site, const std::vector<Value>& values) {
    Terms terms;
    for (const Value value : values) terms.emplace_back(site, value);
    return terms;
  }
};

inline Terms Site::add(Operation operation, const Terms& inputs, std::vector<OutputType> types,
                       Infos hints) const {
  return Terms::of(*this, builder.add(std::move(operation), inputs.values(), name, std::move(types), hints));
}

inline Term Site::constant(AnyTensor tensor) const {
  return {*this, builder.graph().constant(std::move(tensor), name)};
}

inline Term Site::scalar(double value, DataType type) const {
  AnyTensor tensor(TensorInfo{type});
  Definition<FillParams>::reference({.value = value}, {{}, {}, std::array{tensor.view()}});
  return constant(std::move(tensor));
}

inline Term Site::list(const std::vector<Index>& values) const {
  return constant(Tensor<Index>::from({values.size()}, values));
}

inline Term Term::apply(Operation operation) const { return apply(std::move(operation), {}); }

inline Term Term::apply(Operation operation, const Terms& others, const OutputType& type) const {
  return site_->add(std::move(operation), Terms(*this).then(others), {type}).front();
}

/// Either side of a binary function: a term, or a number that takes the type of the other side.
class Operand {
 public:
  Operand(const Term& term) : term_(term) {}
  Operand(double number) : number_(number) {}

  Term beside(const Operand& other) const { return term_ ? term_ : other.term_.like(number_); }

 private:
  Term term_{};
  double number_ = 0;
};

inline Term combine(Operation operation, const Operand& a, const Operand& b) {
  return a.beside(b).apply(std::move(operation), b.beside(a));
}

inline Term operator+(const Operand& a, const Operand& b) { return combine(AddParams{}, a, b); }
inline Term operator-(const Operand& a, const Operand& b) { return combine(SubParams{}, a, b); }
inline Term operator*(const Operand& a, const Operand& b) { return combine(MulParams{}, a, b); }
inline Term operator/(const Operand& a, const Operand& b) {
  return combine(DivParams{.truncate = true}, a, b);
}
inline Term operator<(const Operand& a, const Operand& b) {
  return combine(ComparisonParams{ComparisonKind::less}, a, b);
}
inline Term operator>(const Operand& a, const Operand& b) {
  return combine(ComparisonParams{ComparisonKind::greater}, a, b);
}
inline Term operator<=(const Operand& a, const Operand& b) {
  return combine(ComparisonParams{ComparisonKind::less_equal}, a, b);
}
inline Term operator>=(const Operand& a, const Operand& b) {
  return combine(ComparisonParams{ComparisonKind::greater_equal}, a, b);
}
inline Term equal(const Operand& a, const Operand& b) {
  return combine(ComparisonParams{ComparisonKind::equal}, a, b);
}
inline Term both(const Term& a, const Term& b) { return a.apply(LogicalAndParams{}, b); }
inline Term maximum(const Operand& a, const Operand& b) { return combine(MaximumParams{}, a, b); }
inline Term minimum(const Operand& a, const Operand& b) { return combine(MinimumParams{}, a, b); }
inline Term power(const Operand& a, const Operand& b) { return combine(PowParams{}, a, b); }
inline Term clamp(const Term& x, const Operand& low, const Operand& high) {
  return minimum(maximum(x, low), high);
}

inline Term select(const Term& condition, const Operand& a, const Operand& b) {
  return condition.apply(SelectParams{}, {a.beside(b), b.beside(a)});
}

inline Term activate(const Term& x, const ActivationParams& params) { return x.apply(params); }
inline Term absolute(const Term& x) { return x.apply(AbsParams{}); }
inline Term exponential(const Term& x) { return x.apply(ExpParams{}); }
inline Term square_root(const Term& x) { return x.apply(SqrtParams{}); }

/// Integers that do not fit keep their low bits.
inline Term cast(const Term& x, DataType type) {
  return x.type() == type ? x : x.apply(CastParams{.wrap = true}, {}, {type});
}

/// The same stored integers with another meaning, by default as plain integers.
inline Term relabel(const Term& x, const Quantization& quantization = {}) {
  const TensorInfo info = x.info();
  if (info.quantization == quantization) return x;
  if (!x.is_constant()) return {x.site(), x.site().builder.relabel(x.value(), quantization, x.site().name)};
  const Layer& stored = x.layer();
  return {x.site(),
          x.site().builder.graph().constant({stored.data.get(), {info.type, info.shape, quantization}},
                                            stored.data, stored.name)};
}

/// With no axes, it reduces all of them.
inline Term reduce(ReduceKind kind, const Term& x, std::vector<int> axes, bool keep_dims = true) {
  if (kind == ReduceKind::mean) return x.apply(MeanParams{std::move(axes), keep_dims});
  return x.apply(ReduceParams{kind, std::move(axes), keep_dims});
}

inline constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace weft::inline v1::detail::onnx
