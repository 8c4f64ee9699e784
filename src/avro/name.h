#pragma once

#include <string>
#include <string_view>

namespace varve::avro {

/// `text` as a name that Avro allows, escaped as Iceberg's writers do: `1st day` becomes `_1st_x20day`.
std::string ToName(std::string_view text);

}  // namespace varve::avro
