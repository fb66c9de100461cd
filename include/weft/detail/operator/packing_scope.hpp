#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "weft/core/function_ref.hpp"
#include "weft/core/limits.hpp"
#include "weft/detail/operator/rules.hpp"

namespace weft::inline v1::detail {

/// The bytes of weights that have been made, against `limits().weight_bytes`.
class WeightBudget {
 public:
  /// Comes before the allocation.
  void charge(std::uint64_t bytes) {
    used_ += bytes;
    require<ResourceError>(used_ <= limits().weight_bytes, "the weights need ", used_,
                           " bytes or more, past the limit of ", limits().weight_bytes);
  }

  /// Work that is only an optimisation leaves half of the limit to the weights that must be packed.
  bool can_spare(std::uint64_t bytes) const { return used_ + bytes <= limits().weight_bytes / 2; }

 private:
  std::uint64_t used_ = 0;
};

/// What a kernel packs its weights into: the same key gives the same bytes.
struct PackingKey {
  /// Names the type of the packed form.
  OperatorTag kind = nullptr;
  Weights sources{};
  /// Whatever else decides the layout.
  std::span<const Index> form{};
};

/// While a network is compiled, kernels pack their weights through the scope of that thread. It lets layers
/// that share a weight share its packed form, and it keeps count. Kernels are made behind the public
/// interface of `Backend`, which is why the scope is not an argument.
class PackingScope {
 public:
  using Packed = std::shared_ptr<const void>;

  /// Null outside `compile`.
  static PackingScope*& current() {
    static thread_local PackingScope* scope = nullptr;
    return scope;
  }

  virtual Packed find_or_pack(const PackingKey& key, Index bytes, FunctionRef<Packed()> pack) = 0;
  /// Counts memory that belongs to one layer alone.
  virtual void charge(Index bytes) = 0;
  /// Says that so many more bytes of a large weight are packed, and that their source will not be read again.
  virtual void note_progress(Index bytes) = 0;

 protected:
  ~PackingScope() = default;
};

/// Returns what `pack` makes, which takes so many bytes, or what it made for an earlier layer.
template <class Packed, class Pack>
std::shared_ptr<const Packed> pack_once(Weights sources, std::span<const Index> form, Index bytes,
                                        const Pack& pack) {
  const auto make = [&] { return PackingScope::Packed(std::make_shared<Packed>(pack())); };
  PackingScope* const scope = PackingScope::current();
  if (scope == nullptr) WeightBudget().charge(bytes);
  return std::static_pointer_cast<const Packed>(
      scope == nullptr ? make() : scope->find_or_pack({tag_of<Packed>, sources, form}, bytes, make));
}

/// An object's address, as an entry of a `form`.
inline Index identity_of(const void* object) {
  return static_cast<Index>(reinterpret_cast<std::intptr_t>(object));
}

}  // namespace weft::inline v1::detail
