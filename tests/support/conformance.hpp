#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/families/window/window.hpp"
#include "weft/ops/common/clamp.hpp"

namespace weft::test {

/// One case of shared/conformance.
struct Vector {
  std::string name;
  std::map<std::string, AnyTensor> inputs;
  std::map<std::string, AnyTensor> outputs;
  std::map<std::string, std::string> words;
  /// Every attribute that is not a word, with nested lists flattened.
  std::map<std::string, std::vector<double>> numbers;

  /// An absent tensor where the case leaves the input out.
  AnyTensor input(const std::string& key = "input") const;
  const AnyTensor& output(const std::string& key = "output") const { return outputs.at(key); }

  bool has(const std::string& key) const { return words.contains(key) || numbers.contains(key); }
  const std::string& word(const std::string& key) const { return words.at(key); }
  float real(const std::string& key) const { return static_cast<float>(numbers.at(key).at(0)); }
  int integer(const std::string& key) const { return static_cast<int>(numbers.at(key).at(0)); }
  bool flag(const std::string& key) const { return integer(key) != 0; }

  template <class T = int>
  std::vector<T> list(const std::string& key) const {
    return {numbers.at(key).begin(), numbers.at(key).end()};
  }

  template <int Size>
  std::array<int, Size> array(const std::string& key) const {
    std::array<int, Size> values{};
    for (int index = 0; index < Size; ++index) values[index] = list(key).at(index);
    return values;
  }

  template <int Axes>
  Pads<Axes> pads(const std::string& key = "pads") const {
    Pads<Axes> pads;
    for (int axis = 0; axis < Axes; ++axis) {
      pads.before[axis] = list(key).at(2 * axis);
      pads.after[axis] = list(key).at(2 * axis + 1);
    }
    return pads;
  }

  Layout layout() const { return word("layout").back() == 'C' ? Layout::nhwc : Layout::nchw; }
  Clamp activation() const;
};

/// Cases to loop over. When the loop ends, each that `check_expected` did not run under its name is a
/// failure.
class Vectors {
 public:
  explicit Vectors(std::vector<Vector> all);
  Vectors(const Vectors&) = delete;
  Vectors& operator=(const Vectors&) = delete;
  ~Vectors();

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

  static void mark_as_run(const std::string& name);

 private:
  std::vector<Vector> all_;
};

/// The cases of `shared/conformance/<op>.jsonl`. None, with a warning, when `shared` is absent.
Vectors vectors(const std::string& op);

}  // namespace weft::test
