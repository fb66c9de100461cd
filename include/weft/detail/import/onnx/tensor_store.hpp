#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <charconv>

#include "weft/core/tensor.hpp"
#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/core/lasting_memory.hpp"
#include "weft/detail/core/mapped_file.hpp"
#include "weft/detail/import/common/block_weights.hpp"
#include "weft/detail/import/onnx/load.hpp"
#include "weft/detail/import/onnx/model.hpp"
#include "weft/detail/import/onnx/wire.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail::onnx {

/// Elements, and what keeps them alive.
struct StoredTensor {
  AnyConstView view;
  std::shared_ptr<const void> owner;
};

inline Shape checked_shape(const std::vector<std::int64_t>& extents, std::string_view name) {
  require<Unsupported>(extents.size() <= Shape::max_rank, "the tensor '", name, "' has rank ", extents.size(),
                       ", expected at most ", Shape::max_rank);
  for (const std::int64_t extent : extents)
    require_valid(extent >= 0, "the tensor '", name, "' has the shape ", extents);
  return within_limits(Shape(extents));
}

/// Finds the elements of a model's tensors, each once for as long as something uses it. They stay where they
/// are in a file if they are aligned there, which the format does not promise.
class TensorStore {
 public:
  TensorStore(const Source& source, WeightBudget& budget) : source_(source), budget_(budget) {}

  /// Numbers of 4 bits are refused, unless it `widens` them to bytes.
  StoredTensor read(const FileTensor& tensor, bool widens = false) {
    auto& [known_view, known_owner] = tensors_[&tensor];
    if (std::shared_ptr<const void> owner = known_owner.lock()) return {known_view, std::move(owner)};
    const Shape shape = checked_shape(tensor.extents, tensor.name);
    StoredTensor stored =
        tensor.element.is_4bit() && widens
            ? widened(tensor, shape)
            : find(tensor, {tensor.element.supported_type("the tensor '", tensor.name, "'"), shape});
    const TensorInfo info = stored.view.info();
    const std::byte* const bytes = data_as(stored.view);
    const auto is_bit = [](std::byte each) { return each <= std::byte{1}; };
    require_valid(info.type != DataType::boolean || std::all_of(bytes, bytes + info.bytes(), is_bit),
                  "the tensor '", tensor.name, "' has a boolean that is neither 0 nor 1");
    known_view = stored.view;
    known_owner = stored.owner;
    return stored;
  }

  /// Room for a constant that is made as the model is read.
  std::shared_ptr<std::byte> allocate(std::size_t bytes) {
    budget_.charge(bytes);
    return LastingMemory::make(Buffer(bytes, allocator_));
  }

 private:
  StoredTensor find(const FileTensor& tensor, const TensorInfo& info) {
    if (tensor.is_external) return from_external(tensor, info);
    if (tensor.raw) return from_raw(tensor, info, std::as_bytes(std::span(*tensor.raw)), source_.owner);
    return from_fields(tensor, info);
  }

  StoredTensor widened(const FileTensor& tensor, const Shape& shape) {
    const StoredTensor packed = find(tensor, {DataType::uint8, {divide_up(shape.size(), 2)}});
    const TensorInfo info{tensor.element.code == ElementCode::int4 ? DataType::int8 : DataType::uint8, shape};
    const std::shared_ptr<std::byte> bytes = allocate(info.bytes());
    widen_nibbles(data_as(packed.view), {bytes.get(), info});
    return {{bytes.get(), info}, bytes};
  }

  StoredTensor from_raw(const FileTensor& tensor, const TensorInfo& info, std::span<const std::byte> bytes,
                        const std::shared_ptr<const void>& owner) {
    require_valid(bytes.size() == info.bytes(), "the tensor '", tensor.name, "' has ", bytes.size(),
                  " bytes, expected ", info.bytes(), " for ", info);
    if (owner && reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(info.type) == 0)
      return {{bytes.data(), info}, owner};
    // Each piece of a mapped file is given back once it is copied, so that the weights are never held twice.
    constexpr std::size_t piece_bytes = 4 << 20;
    const std::shared_ptr<std::byte> copy = allocate(bytes.size());
    for (std::size_t done = 0; done < bytes.size(); done += piece_bytes) {
      const std::span<const std::byte> piece =
          bytes.subspan(done, std::min(piece_bytes, bytes.size() - done));
      std::memcpy(copy.get() + done, piece.data(), piece.size());
      MappedPages::all().release(piece.data(), piece.size());
    }
    return {{copy.get(), info}, copy};
  }

  /// Halves and all narrow integers are in the field for int32, one in each entry.
  StoredTensor from_fields(const FileTensor& tensor, const TensorInfo& info) {
    enum : std::uint32_t { float_data = 4, int32_data = 5, int64_data = 7 };
    require_valid(static_cast<std::size_t>(info.shape.size()) <= tensor.message.size(), "the tensor '",
                  tensor.name, "' has too few elements for ", info);
    const std::shared_ptr<std::byte> elements = allocate(info.bytes());
    const std::size_t element_bytes = size_of(info.type);
    Index count = 0;
    const auto store = [&](auto value) {
      if (count < info.shape.size())
        std::memcpy(elements.get() + count * element_bytes, &value, std::min(element_bytes, sizeof(value)));
      ++count;
    };
    const std::uint32_t own_field = info.type == DataType::float32 ? float_data
                                    : info.type == DataType::int64 ? int64_data
                                                                   : int32_data;
    for_each_field(tensor.message, [&](Field& field) {
      if (field.number() == own_field)
        own_field == float_data ? field.for_each_real(store) : field.for_each_integer(store);
    });
    require_valid(count == info.shape.size(), "the tensor '", tensor.name, "' has ", count,
                  " elements, expected those of ", info);
    MappedPages::all().release(tensor.message.data(), tensor.message.size());
    return {{elements.get(), info}, elements};
  }

  static std::uint64_t external_number(const FileTensor& tensor, std::string_view key, std::uint64_t number) {
    const auto found = tensor.external.find(key);
    if (found == tensor.external.end()) return number;
    const char* const end = found->second.data() + found->second.size();
    const std::from_chars_result parsed = std::from_chars(found->second.data(), end, number);
    require_valid(parsed.ec == std::errc{} && parsed.ptr == end, "the tensor '", tensor.name, "' has the ",
                  key, " '", found->second, "'");
    return number;
  }

  StoredTensor from_external(const FileTensor& tensor, const TensorInfo& info) {
    require_valid(tensor.external.contains("location"), "the tensor '", tensor.name,
                  "' has external data with no location");
    const std::string_view location = tensor.external.at("location");
    std::shared_ptr<const MappedFile>& file = files_[location];
    if (!file) file = std::make_shared<const MappedFile>(external_path(location), limits().weight_bytes);
    const std::uint64_t offset = external_number(tensor, "offset", 0);
    const std::uint64_t length = external_number(tensor, "length", info.bytes());
    const std::size_t size = file->bytes().size();
    require_valid(offset <= size && length <= size - offset, "the tensor '", tensor.name, "' has ", length,
                  " bytes from ", offset, " on, past the end of ", location);
    return from_raw(tensor, info, file->bytes().subspan(offset, length), source_.owner ? file : nullptr);
  }

  /// Links are followed, and must stay in the folder too. Where the model itself is a link, as in the cache
  /// of a model hub, the folder of its target counts as well.
  std::filesystem::path external_path(std::string_view location) const {
    namespace fs = std::filesystem;
    require<FileError>(!source_.path.empty(), "the model has external data in '", location,
                       "', so it must be loaded by its path");
    const fs::path relative = utf8_path(location);
    const bool leads_down = !relative.has_root_path() && location.find('\0') == std::string_view::npos &&
                            std::count(relative.begin(), relative.end(), "..") == 0;
    require<FileError>(leads_down, "the external data '", location, "' is outside the model's folder");
    const auto real_path = [](const fs::path& path) {
      std::error_code error;
      fs::path found = fs::canonical(path, error);
      if (error) fail_to_read(path, error);
      return found;
    };
    const fs::path folder = real_path(source_.path.parent_path() / ".");
    fs::path target = real_path(folder / relative);
    const auto lies_in = [&](const fs::path& outer) {
      return std::mismatch(outer.begin(), outer.end(), target.begin(), target.end()).first == outer.end();
    };
    require<FileError>(lies_in(folder) || lies_in(real_path(source_.path).parent_path()),
                       "the external data '", location, "' is a link to outside the model's folder");
    return target;
  }

  const Source& source_;
  WeightBudget& budget_;
  std::shared_ptr<Allocator> allocator_ = std::make_shared<HugePageAllocator>();
  std::map<const FileTensor*, std::pair<AnyConstView, std::weak_ptr<const void>>> tensors_;
  std::map<std::string_view, std::shared_ptr<const MappedFile>> files_;
};

}  // namespace weft::inline v1::detail::onnx
