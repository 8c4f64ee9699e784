// The parts of URLs, by the grammar of RFC 2396 as Java reads it, and the escapes of HTML forms.

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ip_address.h"
#include "base/number_text.h"
#include "base/text_cursor.h"
#include "engine/functions/code_points.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// Views into a URL, still escaped.
struct Url {
  std::string_view scheme;
  std::string_view host;
  std::optional<int64_t> port;
  std::string_view path;
  std::optional<std::string_view> query;
  std::string_view fragment;
};

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool IsLetter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

bool IsAlphanumericOr(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return IsAlphanumeric(c) || others.contains(c); });
}

/// The byte that the two digits after a `%` stand for.
std::optional<char> EscapedByte(std::string_view after) {
  const auto byte = after.size() < 2 || !IsAlphanumeric(after[0]) ? std::nullopt : ParseInteger(after.substr(0, 2), 16);
  return byte ? std::optional(static_cast<char>(*byte)) : std::nullopt;
}

/// Whether all of `text` is unreserved, escaped, visible beyond ASCII, or among `reserved`.
bool IsMadeOf(std::string_view text, std::string_view reserved) {
  while (!text.empty()) {
    const char first = text[0];
    const char32_t c = TakeCodePoint(text);
    if (c >= 0x80) {
      const auto category = utf8proc_category(static_cast<int32_t>(c));
      if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) {
        return false;
      }
    } else if (c == '%' ? !EscapedByte(text)
                        : !IsAlphanumeric(first) && !reserved.contains(first) &&
                              !std::string_view("-_.!~*'()").contains(first)) {
      return false;
    }
  }
  return true;
}

bool IsIpv4(std::string_view host) {
  TextCursor cursor(host);
  for (int i = 0; i < 4; ++i) {
    if ((i > 0 && !cursor.Take('.')) || cursor.Number(1, 9).value_or(256) > 255) {
      return false;
    }
  }
  return cursor.AtEnd();
}

bool IsHost(std::string_view host) {
  if (host.starts_with('[')) {
    return host.ends_with(']') && host.contains(':') && ParseIpAddress(host.substr(1, host.size() - 2));
  }
  if (IsIpv4(host)) {
    return true;
  }
  host.remove_suffix(host.ends_with('.') ? 1 : 0);
  const auto is_label = [](const auto& part) {
    const std::string_view label(part);
    return !label.empty() && IsAlphanumericOr(label, "-") && !label.starts_with('-') && !label.ends_with('-');
  };
  return !host.empty() && std::ranges::all_of(std::views::split(host, '.'), is_label) &&
         (!host.contains('.') || IsLetter(host[host.rfind('.') + 1]));
}

/// An authority that is no server's, such as one with `_` in its name, is valid but has no host.
bool ReadAuthority(std::string_view authority, Url& url) {
  const size_t at = authority.find('@');
  const std::string_view server = authority.substr(at + 1);
  const size_t colon = server.find(':', server.starts_with('[') ? server.find(']') : 0);
  const std::string_view digits = colon == kNone ? "" : server.substr(colon + 1);
  const auto port = IsAlphanumericOr(digits, "") ? ParseInteger(digits) : std::nullopt;
  if ((at == kNone || IsMadeOf(authority.substr(0, at), ";:&=+$,")) && IsHost(server.substr(0, colon)) &&
      (digits.empty() || (port && *port <= INT32_MAX))) {
    url.host = server.substr(0, colon);
    url.port = port;
    return true;
  }
  return IsMadeOf(authority, "$,;:@&=+");
}

std::optional<Url> ParseUrl(std::string_view text) {
  constexpr std::string_view kReserved = ";/?:@&=+$,[]";
  Url url;
  if (const size_t hash = text.find('#'); hash != kNone) {
    url.fragment = text.substr(hash + 1);
    if (!IsMadeOf(url.fragment, kReserved)) {
      return std::nullopt;
    }
  }
  TextCursor cursor(text.substr(0, text.find('#')));
  if (const size_t end = cursor.rest().find_first_of(":/?"); end != kNone && text[end] == ':') {
    url.scheme = cursor.Next(end);
    cursor.Take(':');
    if (!IsLetter(text[0]) || !IsAlphanumericOr(url.scheme, "+-.") || cursor.AtEnd()) {
      return std::nullopt;
    }
    if (!cursor.rest().starts_with('/')) {
      return IsMadeOf(cursor.rest(), kReserved) ? std::optional(url) : std::nullopt;
    }
  }
  if (cursor.Take("//") && ((cursor.AtEnd() && !text.contains('#')) ||
                            !ReadAuthority(cursor.Next(cursor.rest().find_first_of("/?")), url))) {
    return std::nullopt;
  }
  url.path = cursor.Next(cursor.rest().find('?'));
  if (cursor.Take('?')) {
    url.query = cursor.rest();
  }
  return IsMadeOf(url.path, ":@&=+$,;/") && IsMadeOf(cursor.rest(), kReserved) ? std::optional(url) : std::nullopt;
}

/// As Java's decoder, which gives one replacement for each longest start of a valid sequence.
std::string AsText(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto lead = static_cast<uint8_t>(bytes[0]);
    const size_t announced = lead >= 0xC2 && lead <= 0xF4 ? std::countl_one(lead) : 1;
    const uint8_t second = bytes.size() > 1 ? bytes[1] : 0;
    const bool doomed =
        (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F);
    size_t length = 1;
    while (!doomed && length < std::min(announced, bytes.size()) && !StartsCodePoint(bytes[length])) {
      ++length;
    }
    text += lead < 0x80 ? bytes.substr(0, 1) : std::string_view(ReplaceInvalidUtf8(bytes.substr(0, length)));
    bytes.remove_prefix(length);
  }
  return text;
}

std::string Unescape(std::string_view text, bool plus_is_space) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      bytes += plus_is_space && text[i] == '+' ? ' ' : text[i];
    } else if (const auto byte = EscapedByte(text.substr(i + 1))) {
      bytes += *byte;
      i += 2;
    } else {
      Fail(ErrorKind::kInvalidFunctionArgument, "Cannot decode '{}': each % needs two hexadecimal digits", text);
    }
  }
  return text.contains('%') ? AsText(bytes) : bytes;
}

std::string Escape(std::string_view text) {
  std::string escaped;
  std::string digits;
  for (const char c : text) {
    if (IsAlphanumeric(c) || std::string_view("-_.* ").contains(c)) {
      escaped += c == ' ' ? '+' : c;
    } else {
      Encoding::Hex().Encode({&c, 1}, digits);
      (escaped += '%') += digits;
    }
  }
  return escaped;
}

std::optional<std::string> ParameterOf(std::string_view text, std::string_view name) {
  const auto url = ParseUrl(text);
  if (!url || !url->query) {
    return std::nullopt;
  }
  TextCursor cursor(*url->query);
  do {
    TextCursor parameter(cursor.Next(cursor.rest().find('&')));
    if (parameter.Next(parameter.rest().find('=')) == name) {
      parameter.Take('=');
      return Unescape(parameter.rest(), true);
    }
  } while (cursor.Take('&'));
  return std::nullopt;
}

void AddPart(FunctionList& list, std::string_view name, std::string_view description, std::string (*part)(const Url&)) {
  list.Add(name, "(varchar(x)) -> varchar(x)", description,
           Kernel([part](std::string_view text) { return ParseUrl(text).transform(part); }).NeverFails());
}

}  // namespace

void AddUrlFunctions(FunctionList& list) {
  AddPart(list, "url_extract_protocol", "The scheme of a URL", [](const Url& url) { return std::string(url.scheme); });
  AddPart(list, "url_extract_host", "The host of a URL", [](const Url& url) { return std::string(url.host); });
  AddPart(list, "url_extract_path", "The path of a URL", [](const Url& url) { return Unescape(url.path, false); });
  AddPart(list, "url_extract_query", "The query of a URL",
          [](const Url& url) { return Unescape(url.query.value_or(""), false); });
  AddPart(list, "url_extract_fragment", "The fragment of a URL",
          [](const Url& url) { return Unescape(url.fragment, false); });
  list.Add("url_extract_port", "(varchar) -> bigint", "The port of a URL, or NULL",
           [](std::string_view text) { return ParseUrl(text).value_or(Url()).port; });
  list.Add("url_extract_parameter", "(varchar(x), varchar) -> varchar(x)",
           "The first value of a parameter in a URL's query, or NULL",
           [](std::string_view text, std::string_view name) { return ParameterOf(text, name); });
  list.Add("url_encode", "(varchar(x)) -> varchar(min(2147483647, x * 12))", "Escapes a text for the query of a URL",
           [](std::string_view text) { return Escape(text); });
  list.Add("url_decode", "(varchar(x)) -> varchar(x)", "Undoes url_encode",
           [](std::string_view text) { return Unescape(text, true); });
}

}  // namespace varve::engine
