#include "analyzer/function.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "analyzer/signature.h"

namespace varve::analyzer {

struct FunctionRegistry::Index {
  struct Entry {
    std::vector<const Function*> functions;
    std::once_flag parsed;
    std::vector<Overload> overloads;
  };

  std::unordered_map<std::string_view, Entry> entries;
};

FunctionRegistry::FunctionRegistry(std::vector<Function> functions)
    : functions_(std::move(functions)), index_(std::make_unique<Index>()) {
  index_->entries.reserve(functions_.size());
  for (const Function& function : functions_) {
    for (size_t start = 0; start < function.names.size();) {
      const size_t end = std::min(function.names.find(' ', start), function.names.size());
      index_->entries[function.names.substr(start, end - start)].functions.push_back(&function);
      start = end + 1;
    }
  }
}

FunctionRegistry::~FunctionRegistry() = default;

std::span<const Overload> FunctionRegistry::Find(std::string_view name) const {
  const auto found = index_->entries.find(name);
  if (found == index_->entries.end()) {
    return {};
  }
  Index::Entry& entry = found->second;
  std::call_once(entry.parsed, [&] {
    std::vector<Overload> overloads;
    overloads.reserve(entry.functions.size());
    for (const Function* function : entry.functions) {
      overloads.push_back(ParseSignature(*function));
    }
    entry.overloads = std::move(overloads);
  });
  return entry.overloads;
}

std::vector<std::string> FunctionRegistry::Names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : index_->entries) {
    if (!name.starts_with('$')) {
      names.emplace_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace varve::analyzer
