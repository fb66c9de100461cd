#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/linkage.hpp"
#include "weft/detail/core/text.hpp"

namespace weft::inline v1 {

/// The base of every exception that weft throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A parameter, shape, type or quantisation that an operation cannot take.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A valid request that this backend, device or release cannot serve.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written, or whose content is not what its format requires.
class FileError : public Error {
 public:
  using Error::Error;
};

/// Memory that could not be had, or a size past one of the `Limits`.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// Receives each error in a build without exceptions. The process aborts when it returns.
using ErrorHandler = void (*)(const Error&);

namespace detail {

inline void print_error(const Error& error) { std::fprintf(stderr, "weft: %s\n", error.what()); }

inline std::atomic<ErrorHandler> error_handler{print_error};

/// The one function through which every error passes.
template <class Kind>
[[noreturn]] WEFT_COLD void raise(const Kind& error) {
#if WEFT_EXCEPTIONS
  throw error;
#else
  error_handler.load()(error);
  std::abort();
#endif
}

template <class Kind>
[[noreturn]] WEFT_COLD void raise_text(std::initializer_list<TextPart> parts) {
  raise(Kind(join_text(parts)));
}

/// Raises an error whose message is the `text` of the arguments.
template <class Kind = InvalidArgument, class... Parts>
[[noreturn]] WEFT_INLINE void fail(const Parts&... parts) {
  raise_text<Kind>({TextPart(parts)...});
}

/// Fails unless the condition holds. The message is built only then.
template <class Kind = InvalidArgument, class... Parts>
WEFT_INLINE void require(bool condition, const Parts&... parts) {
  if (!condition) fail<Kind>(parts...);
}

}  // namespace detail

/// Replaces the handler, which by default prints the message, and returns the previous one.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
  return detail::error_handler.exchange(handler != nullptr ? handler : detail::print_error);
}

}  // namespace weft::inline v1
