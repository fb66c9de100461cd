#pragma once

// TensorFlow's custom operators for the features of speech.

#include <array>

#include "weft/detail/import/tflite/custom_options.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline void convert_audio_spectrogram(const Node& node) {
  const CustomOptions options(node);
  node.emit(SpectrogramParams{.window = options.integer("window_size"),
                              .stride = options.integer("stride"),
                              .squared = options.flag("magnitude_squared")},
            {node.input(0)});
}

/// TensorFlow Lite reads the frequencies as integers.
inline void convert_mfcc(const Node& node) {
  const CustomOptions options(node);
  node.emit(MfccParams{.lowest_frequency = static_cast<float>(options.integer("lower_frequency_limit")),
                       .highest_frequency = static_cast<float>(options.integer("upper_frequency_limit")),
                       .filters = options.integer("filterbank_channel_count"),
                       .coefficients = options.integer("dct_coefficient_count")},
            {node.input(0), node.input(1)});
}

inline constexpr auto audio_builtins = std::to_array<Builtin>({
    {"custom 'AudioSpectrogram'", convert_audio_spectrogram},
    {"custom 'Mfcc'", convert_mfcc},
});

}  // namespace weft::inline v1::detail::tflite
