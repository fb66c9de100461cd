#pragma once

// Einsum, as a matrix product for each further operand.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/products.hpp"

namespace weft::inline v1::detail::onnx {

/// An operand with a letter for each axis. The axes that an ellipsis stands for have digits, counted from the
/// back.
struct Lettered {
  Term term;
  std::string letters;

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  int axis(char letter) const { return static_cast<int>(letters.find(letter)); }

  Term in_order(const std::string& order) const {
    std::vector<int> axes;
    for (const char letter : order) axes.push_back(axis(letter));
    return transpose(term, axes);
  }

  void sum_over(int axis) {
    term = reduce(ReduceKind::sum, term, {axis}, false);
    letters.erase(axis, 1);
  }

  /// Takes the diagonal where a letter repeats, and sums over the letters that are not needed later.
  void simplify(const std::string& needed) {
    for (int last = term.rank() - 1; last >= 0; --last) {
      const int first = axis(letters[last]);
      if (first < last) {
        const auto places = [&](int along) { return along_axis(positions(term, along), along, term.rank()); };
        term = select(equal(places(first), places(last)), term, 0);
      }
      if (first < last || needed.find(letters[last]) == std::string::npos) sum_over(last);
    }
  }
};

inline Lettered contract(const Lettered& a, const Lettered& b, const std::string& needed) {
  std::string batch;
  std::string summed;
  std::string rows;
  std::string columns;
  for (const char letter : a.letters) {
    std::string& shared = needed.find(letter) != std::string::npos ? batch : summed;
    (b.has(letter) ? shared : rows) += letter;
  }
  for (const char letter : b.letters) {
    if (!a.has(letter)) columns += letter;
  }
  const int first = static_cast<int>(batch.size());
  const int rows_end = first + static_cast<int>(rows.size());
  const int summed_end = first + static_cast<int>(summed.size());
  const Term left = a.in_order(batch + rows + summed);
  const Term right = b.in_order(batch + summed + columns);
  const auto as_matrices = [&](const Term& x, int middle) {
    return merge_axes(merge_axes(x, middle, x.rank()), first, middle);
  };
  const Term product = multiply_matrices(as_matrices(left, rows_end), as_matrices(right, summed_end));
  const std::string letters = batch + rows + columns;
  const auto unflatten = [=](std::span<const Shape> shapes) {
    const Shape with_columns = splice(shapes[0], first + 1, first + 2, splice(shapes[2], 0, summed_end, {}));
    return splice(with_columns, first, first + 1,
                  Shape(std::span(shapes[1].begin() + first, shapes[1].begin() + rows_end)));
  };
  return {reshape(product, static_cast<int>(letters.size()), {left, right}, unflatten), letters};
}

/// Spells out an ellipsis that stands for so many axes.
inline std::string spelt_letters(std::string_view part, Index hidden) {
  std::string letters(part);
  if (const std::size_t at = letters.find("..."); at != std::string::npos) {
    const std::string_view digits = "543210";
    letters.replace(at, 3, digits.substr(digits.size() - std::clamp<Index>(hidden, 0, Shape::max_rank)));
  }
  return letters;
}

/// With no arrow, the result has the axes of the ellipsis and then the letters that appear once, in order.
inline std::string implied_result(std::string all) {
  std::sort(all.begin(), all.end());
  std::string result = "...";
  for (const char letter : all) {
    if (letter >= 'A' && std::count(all.begin(), all.end(), letter) == 1) result += letter;
  }
  return result;
}

inline Terms convert_einsum(const Node& node) {
  constexpr int most_operands = 64;
  require<Unsupported>(node.input_count() <= most_operands, "it has ", node.input_count(),
                       " inputs, expected at most ", most_operands);
  std::string equation(node.required("equation").word);
  std::erase(equation, ' ');
  const auto check = [&](bool condition) {
    require(condition, "the equation '", equation, "' does not suit the inputs");
  };
  check(equation.find_first_of("0123456789") == std::string::npos);
  const std::size_t arrow = equation.find("->");
  std::string rest = equation.substr(0, arrow) + ',';
  std::vector<Lettered> operands;
  std::string all;
  Index most_hidden = 0;
  for (const Term& input : node.inputs()) {
    check(!rest.empty());
    const std::string part = rest.substr(0, rest.find(','));
    rest.erase(0, part.size() + 1);
    const Index hidden = input.rank() - std::ssize(spelt_letters(part, 0));
    most_hidden = std::max(most_hidden, hidden);
    all += operands.emplace_back(Lettered{input, spelt_letters(part, hidden)}).letters;
    check(std::ssize(operands.back().letters) == input.rank());
  }
  check(rest.empty());
  const std::string wanted = spelt_letters(
      arrow == std::string::npos ? implied_result(all) : equation.substr(arrow + 2), most_hidden);

  Lettered result = operands[0];
  for (std::size_t next = 0; next < operands.size(); ++next) {
    all.erase(0, operands[next].letters.size());
    operands[next].simplify(wanted + all + (next > 0 ? result.letters : ""));
    result = next > 0 ? contract(result, operands[next], wanted + all) : operands[0];
  }
  check(std::is_permutation(wanted.begin(), wanted.end(), result.letters.begin(), result.letters.end()));
  return result.in_order(wanted);
}

inline constexpr auto einsum_converters = std::to_array<Converter>({{"Einsum", convert_einsum, "equation"}});

}  // namespace weft::inline v1::detail::onnx
